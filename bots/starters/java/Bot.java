import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;

/** A UNO bot. Edit choose(), then try it with `arena check .` */
public class Bot {
    static int wild = 10; // what a wild is worth, where a coloured card is worth 10

    /**
     * Return one entry of "legal". Returning it unchanged also calls UNO when that is due.
     * This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a "color".
     */
    static Json choose(Json turn) {
        List<Json> hand = turn.get("hand").items(), legal = turn.get("legal").items();
        Json best = legal.get(0); // the first entry is always safe
        int most = 0;
        for (Json entry : legal) {
            String color = entry.get(entry.get("color").exists() ? "color" : "card").text();
            int held = 0;
            for (Json card : hand) {
                if (color.startsWith(card.text().substring(0, 1))) held++;
            }
            int worth = held * (entry.get("color").exists() ? wild : 10);
            if (worth > most && !entry.get("bluff").exists()) {
                best = entry;
                most = worth;
            }
        }
        return best;
    }

    public static void main(String[] args) throws IOException {
        // The `parameters` in bot.yaml arrive as arguments, such as --wild=3.
        for (String word : args) {
            if (word.startsWith("--wild=")) wild = Integer.parseInt(word.split("=")[1]);
        }
        System.err.println("started"); // log to stderr: stdout is only for replies
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json message = new Json(line), legal = message.get("legal");
            if (legal.exists()) {
                Json reply = message.get("type").text().equals("turn") ? choose(message) : legal.items().get(0);
                System.out.println(reply.raw);
                System.out.flush();
            }
        }
    }
}
