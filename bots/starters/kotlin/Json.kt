/** Just enough JSON for the referee's compact messages. `raw` is the value as it was sent, or empty for a missing field. */
class Json(val raw: String) {
    val exists get() = raw.isNotEmpty()

    /** A string without its quotes, or a number's digits. */
    val text get() = raw.removeSurrounding("\"")

    /** The items of an array, or the keys and values of an object in turn. */
    fun items(): List<Json> {
        val found = mutableListOf<Json>()
        var start = 1
        var depth = 0
        var at = 0
        while (at < raw.length) {
            val c = raw[at]
            if (c == '"') {
                while (raw[++at] != '"') if (raw[at] == '\\') at++
            } else if (c == '{' || c == '[') {
                depth++
            } else if (if (c == '}' || c == ']') --depth == 0 else depth == 1 && (c == ',' || c == ':')) {
                if (at > start) found.add(Json(raw.substring(start, at)))
                start = at + 1
            }
            at++
        }
        return found
    }

    /** A field of an object. */
    operator fun get(name: String) = items().chunked(2).find { it[0].text == name }?.get(1) ?: Json("")
}
