import java.util.ArrayList;
import java.util.List;

/** Just enough JSON for the referee's compact messages. */
final class Json {
    /** The value as it was sent. Empty for a missing field. */
    final String raw;

    Json(String raw) {
        this.raw = raw;
    }

    boolean exists() {
        return !raw.isEmpty();
    }

    /** A string without its quotes, or a number's digits. */
    String text() {
        return raw.startsWith("\"") ? raw.substring(1, raw.length() - 1) : raw;
    }

    /** The items of an array, or the keys and values of an object in turn. */
    List<Json> items() {
        List<Json> found = new ArrayList<>();
        int start = 1, depth = 0;
        for (int at = 0; at < raw.length(); at++) {
            char c = raw.charAt(at);
            if (c == '"') {
                for (at++; raw.charAt(at) != '"'; at++) {
                    if (raw.charAt(at) == '\\') at++;
                }
            } else if (c == '{' || c == '[') {
                depth++;
            } else if (c == '}' || c == ']' ? --depth == 0 : depth == 1 && (c == ',' || c == ':')) {
                if (at > start) found.add(new Json(raw.substring(start, at)));
                start = at + 1;
            }
        }
        return found;
    }

    /** A field of an object. */
    Json get(String name) {
        List<Json> parts = items();
        for (int i = 0; i + 1 < parts.size(); i += 2) {
            if (parts.get(i).text().equals(name)) return parts.get(i + 1);
        }
        return new Json("");
    }
}
