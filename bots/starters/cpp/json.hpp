// Just enough JSON for the referee's compact messages.
#pragma once
#include <string_view>
#include <vector>

struct Json {
    std::string_view raw;  // the value as it was sent; empty for a missing field

    explicit operator bool() const { return !raw.empty() && raw != "false" && raw != "null"; }

    // A string without its quotes, or a number's digits.
    std::string_view text() const { return !raw.empty() && raw[0] == '"' ? raw.substr(1, raw.size() - 2) : raw; }

    // The items of an array, or the keys and values of an object in turn.
    std::vector<Json> items() const {
        std::vector<Json> found;
        size_t start = 1;
        int depth = 0;
        for (size_t at = 0; at < raw.size(); at++) {
            char c = raw[at];
            if (c == '"') {
                for (at++; raw[at] != '"'; at++)
                    if (raw[at] == '\\') at++;
            } else if (c == '{' || c == '[') {
                depth++;
            } else if (c == '}' || c == ']' ? --depth == 0 : depth == 1 && (c == ',' || c == ':')) {
                if (at > start) found.push_back({raw.substr(start, at - start)});
                start = at + 1;
            }
        }
        return found;
    }

    // A field of an object.
    Json operator[](std::string_view name) const {
        std::vector<Json> parts = items();
        for (size_t i = 0; i + 1 < parts.size(); i += 2)
            if (parts[i].text() == name) return parts[i + 1];
        return {};
    }
};
