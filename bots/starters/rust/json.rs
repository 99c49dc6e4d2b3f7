//! Just enough JSON for the referee's compact messages.

/// A value, as the text that was sent.
#[derive(Clone, Copy)]
pub struct Json<'a>(pub &'a str);

impl<'a> Json<'a> {
    /// A string without its quotes, or a number's digits.
    pub fn text(self) -> &'a str {
        self.0.trim_matches('"')
    }

    /// The items of an array, or the keys and values of an object in turn.
    pub fn items(self) -> Vec<Json<'a>> {
        let (mut found, mut start, mut depth) = (Vec::new(), 1, 0);
        let (mut quoted, mut escaped) = (false, false);
        for (at, byte) in self.0.bytes().enumerate() {
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'"' => quoted = !quoted,
                _ if quoted => {}
                b'{' | b'[' => depth += 1,
                b'}' | b']' if depth > 1 => depth -= 1,
                b'}' | b']' | b',' | b':' if depth == 1 && at > start => {
                    found.push(Json(&self.0[start..at]));
                    start = at + 1;
                }
                _ => {}
            }
        }
        found
    }

    /// A field of an object.
    pub fn get(self, name: &str) -> Option<Json<'a>> {
        self.items().chunks(2).find(|pair| pair[0].text() == name).map(|pair| pair[1])
    }
}
