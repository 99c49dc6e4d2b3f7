using System.Collections.Generic;

/// <summary>Just enough JSON for the referee's compact messages.</summary>
sealed class Json
{
    /// <summary>The value as it was sent. Empty for a missing field.</summary>
    public readonly string Raw;

    public Json(string raw) => Raw = raw;

    public bool Exists => Raw != "";

    /// <summary>A string without its quotes, or a number's digits.</summary>
    public string Text => Exists && Raw[0] == '"' ? Raw.Substring(1, Raw.Length - 2) : Raw;

    /// <summary>A field of an object.</summary>
    public Json this[string name]
    {
        get
        {
            var parts = Items();
            for (var at = 0; at + 1 < parts.Count; at += 2)
            {
                if (parts[at].Text == name) return parts[at + 1];
            }
            return new Json("");
        }
    }

    /// <summary>The items of an array, or the keys and values of an object in turn.</summary>
    public List<Json> Items()
    {
        var found = new List<Json>();
        var start = 1;
        var depth = 0;
        for (var at = 0; at < Raw.Length; at++)
        {
            var c = Raw[at];
            if (c == '"')
            {
                for (at++; Raw[at] != '"'; at++)
                {
                    if (Raw[at] == '\\') at++;
                }
            }
            else if (c == '{' || c == '[')
            {
                depth++;
            }
            else if (c == '}' || c == ']' ? --depth == 0 : depth == 1 && (c == ',' || c == ':'))
            {
                if (at > start) found.Add(new Json(Raw.Substring(start, at - start)));
                start = at + 1;
            }
        }
        return found;
    }
}
