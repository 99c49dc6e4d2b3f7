// A UNO bot. Edit choose(), then try it with `arena check .`

var wild = 10 // what a wild is worth, where a coloured card is worth 10

// Return one entry of "legal". Returning it unchanged also calls UNO when that is due.
// This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a "color".
fun choose(turn: Json): Json {
    val hand = turn["hand"].items()
    val legal = turn["legal"].items()
    var best = legal[0] // the first entry is always safe
    var most = 0
    for (entry in legal) {
        val color = entry[if (entry["color"].exists) "color" else "card"].text
        val held = hand.count { color.startsWith(it.text[0]) }
        val worth = held * (if (entry["color"].exists) wild else 10)
        if (worth > most && !entry["bluff"].exists) {
            best = entry
            most = worth
        }
    }
    return best
}

fun main(args: Array<String>) {
    // The `parameters` in bot.yaml arrive as arguments, such as --wild=3.
    for (word in args) {
        if (word.startsWith("--wild=")) wild = word.substringAfter("=").toInt()
    }
    System.err.println("started") // log to stderr: stdout is only for replies
    System.`in`.bufferedReader().forEachLine { line ->
        val message = Json(line)
        val legal = message["legal"]
        if (legal.exists) {
            println((if (message["type"].text == "turn") choose(message) else legal.items()[0]).raw)
            System.out.flush()
        }
    }
}
