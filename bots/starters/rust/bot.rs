//! A UNO bot. Edit choose(), then try it with `arena check .`

mod json;

use json::Json;
use std::io::BufRead;

/// Return one entry of `legal`. Returning it unchanged also calls UNO when that is due.
/// This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a "color".
fn choose<'a>(turn: Json<'a>, legal: &[Json<'a>], wild: usize) -> Json<'a> {
    let hand = turn.get("hand").unwrap().items();
    let (mut best, mut most) = (legal[0], 0); // the first entry is always safe
    for &entry in legal {
        let color = entry.get("color").or(entry.get("card")).map_or("?", |value| &value.text()[..1]);
        let held = hand.iter().filter(|card| card.text().starts_with(color)).count();
        let worth = held * if entry.get("color").is_some() { wild } else { 10 };
        if worth > most && entry.get("bluff").is_none() {
            (best, most) = (entry, worth);
        }
    }
    best
}

/// The `parameters` in bot.yaml arrive as arguments, such as --wild=3.
fn parameter<T: std::str::FromStr>(name: &str) -> Option<T> {
    std::env::args().find_map(|word| word.strip_prefix(&format!("--{name}="))?.parse().ok())
}

fn main() {
    let wild = parameter("wild").unwrap_or(10); // what a wild is worth, where a coloured card is worth 10
    eprintln!("started"); // log to stderr: stdout is only for replies
    for line in std::io::stdin().lock().lines() {
        let line = line.unwrap();
        let message = Json(&line);
        if let Some(legal) = message.get("legal").map(Json::items) {
            let is_turn = message.get("type").map(Json::text) == Some("turn");
            let reply = if is_turn { choose(message, &legal, wild) } else { legal[0] };
            println!("{}", reply.0); // Rust flushes stdout at each line's end
        }
    }
}
