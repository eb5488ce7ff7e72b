//! Just enough of a Rust lexer to find paths.

/// Words and single marks, with `::` as one. Comments and what strings hold are left out.
pub fn tokens(source: &str) -> Vec<String> {
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
    while let Some(first) = rest.chars().next() {
        let past =
            |mark: &str, from: usize| from + rest[from..].find(mark).map_or(rest.len() - from, |at| at + mark.len());
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => past("\n", 0),
            [b'r', b'#', b'"', ..] => past("\"#", 3),
            [b'\'', b'\\', ..] => past("'", 3),
            [b'\'', _, b'\'', ..] => 3,
            [b'"', text @ ..] => {
                let mut is_escaped = false;
                let mut closes = |byte: &u8| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && *byte == b'\\';
                    !was_escaped && *byte == b'"'
                };
                2 + text.iter().position(&mut closes).expect("a string ends")
            }
            [b':', b':', ..] => 2,
            _ => rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()).max(first.len_utf8()),
        };
        tokens.extend((first != '"' && !rest.starts_with("//")).then(|| rest[..length].to_owned()));
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Takes out each item that only tests or fuzzers have, and returns the names of the modules among them.
pub fn strip_tests(tokens: &mut Vec<String>) -> Vec<String> {
    let is_gate = |gate: &[String]| {
        let gates = ["#[cfg(test)", "#[cfg(fuzzing)", "#[cfg(any(test"];
        gate[0] == "#" && gates.iter().any(|start| gate.concat().starts_with(start))
    };
    let mut modules = Vec::new();
    while let Some(start) = tokens.windows(7).position(is_gate) {
        let mut depth = 0;
        let ends = |token: &String| {
            depth += i32::from("{([".contains(token.as_str())) - i32::from("})]".contains(token.as_str()));
            depth < 0 || (depth == 0 && (token == ";" || token == "}"))
        };
        let length = tokens[start..].iter().position(ends).expect("an item ends");
        let item: Vec<_> = tokens.drain(start..=start + length).collect();
        modules
            .extend(item.windows(3).filter(|words| words[0] == "mod" && words[2] == ";").map(|words| words[1].clone()));
    }
    modules
}

/// Every path that the tokens at `start` spell, with each list in braces expanded. Also returns where they end.
pub fn paths_at(tokens: &[String], start: usize) -> (Vec<Vec<&str>>, usize) {
    let token = |at: usize| tokens.get(at).map_or("", String::as_str);
    if token(start) == "{" {
        let (mut paths, mut at) = (Vec::new(), start + 1);
        while !["}", ""].contains(&token(at)) {
            let (more, end) = paths_at(tokens, at);
            paths.extend(more);
            at = end + if token(end) == "as" { 2 } else { 0 };
            at += usize::from(token(at) == ",");
        }
        return (paths, at + 1);
    }
    if token(start + 1) != "::" {
        return (vec![vec![token(start)]], start + 1);
    }
    let (tails, end) = paths_at(tokens, start + 2);
    (tails.into_iter().map(|tail| [vec![token(start)], tail].concat()).collect(), end)
}
