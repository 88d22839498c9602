//! Prints a tree of values as JSON, and parses it again.
use std::collections::BTreeMap;
use std::fmt::Write;

#[derive(Clone, Debug, PartialEq)]
enum Json {
    Null,
    Bool(bool),
    Number(i64),
    Text(String),
    List(Vec<Json>),
    Map(BTreeMap<String, Json>),
}

fn grow(seed: &mut u64, depth: u32) -> Json {
    *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
    let roll = *seed >> 40;
    match if depth == 0 { roll % 4 } else { 4 + roll % 2 } {
        0 => Json::Null,
        1 => Json::Bool(roll & 8 == 0),
        2 => Json::Number(roll as i64 - 9000),
        3 => Json::Text("a \"quoted\" naïve word".chars().take(roll as usize % 21).collect()),
        4 => Json::List((0..6).map(|_| grow(seed, depth - 1)).collect()),
        _ => Json::Map((0..5).map(|key| (format!("key{key}"), grow(seed, depth - 1))).collect()),
    }
}

fn print(value: &Json, out: &mut String) {
    match value {
        Json::Null => out.push_str("null"),
        Json::Bool(holds) => out.push_str(if *holds { "true" } else { "false" }),
        Json::Number(number) => write!(out, "{number}").unwrap(),
        Json::Text(text) => {
            out.push('"');
            for letter in text.chars() {
                if matches!(letter, '"' | '\\') {
                    out.push('\\');
                }
                out.push(letter);
            }
            out.push('"');
        }
        Json::List(items) => {
            out.push('[');
            for item in items {
                print(item, out);
                out.push(',');
            }
            out.push(']');
        }
        Json::Map(entries) => {
            out.push('{');
            for (key, item) in entries {
                out.extend(["\"", key, "\": "]);
                print(item, out);
                out.push(',');
            }
            out.push('}');
        }
    }
}

struct Parser<'a>(std::iter::Peekable<std::str::Chars<'a>>);

impl Parser<'_> {
    fn eat(&mut self, wanted: char) -> bool {
        while self.0.next_if(|it| it.is_whitespace() || *it == ',').is_some() {}
        self.0.next_if_eq(&wanted).is_some()
    }

    fn text(&mut self) -> Result<String, &'static str> {
        let mut text = String::new();
        loop {
            match self.0.next().ok_or("cut off")? {
                '"' => return Ok(text),
                '\\' => text.push(self.0.next().ok_or("cut off")?),
                letter => text.push(letter),
            }
        }
    }

    fn value(&mut self) -> Result<Json, &'static str> {
        if self.eat('"') {
            return self.text().map(Json::Text);
        } else if self.eat('[') {
            let mut items = Vec::new();
            while !self.eat(']') {
                items.push(self.value()?);
            }
            return Ok(Json::List(items));
        } else if self.eat('{') {
            let mut entries = BTreeMap::new();
            while self.eat('"') {
                let key = self.text()?;
                self.eat(':');
                entries.insert(key, self.value()?);
            }
            return if self.eat('}') { Ok(Json::Map(entries)) } else { Err("no brace") };
        }
        let word: String =
            std::iter::from_fn(|| self.0.next_if(|it| it.is_ascii_alphanumeric() || *it == '-'))
                .collect();
        match word.as_str() {
            "null" => Ok(Json::Null),
            "true" | "false" => Ok(Json::Bool(word == "true")),
            digits => digits.parse().map(Json::Number).map_err(|_| "no number"),
        }
    }
}

fn main() {
    let (tree, mut text) = (grow(&mut 5, 5), String::new());
    print(&tree, &mut text);
    let same =
        (0..3).filter(|_| Parser(text.chars().peekable()).value() == Ok(tree.clone())).count();
    println!("{} {same}", text.len());
}
