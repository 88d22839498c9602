//! A graph as text: `entries 0 3; 0 -> 1 2; 3 -> 2`.

use std::fmt;
use std::str::FromStr;

use super::Graph;

/// Keeps a slip of the finger from asking for all the memory there is.
const MOST_BLOCKS: usize = 1 << 24;

/// Why a text is not a [`Graph`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, in `{statement}`: {cause}")]
pub struct ParseGraphError {
    line: usize,
    statement: String,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Cause {
    #[error("expected a block number below {MOST_BLOCKS}, found `{0}`")]
    NotABlock(String),
    #[error("block {0} already has its successors")]
    RepeatedBlock(usize),
    #[error("the entries are already listed")]
    RepeatedEntries,
}

#[derive(Default)]
struct Parser {
    entries: Option<Vec<usize>>,
    successors: Vec<Option<Vec<usize>>>,
}

impl Parser {
    fn statement(&mut self, text: &str) -> Result<(), Cause> {
        if let Some(list) = text.strip_prefix("entries") {
            let entries = self.blocks(list)?;
            return self.entries.replace(entries).map_or(Ok(()), |_| Err(Cause::RepeatedEntries));
        }
        let (from, targets) = text.split_once("->").unwrap_or((text, ""));
        let (from, targets) = (self.block(from.trim())?, self.blocks(targets)?);
        self.successors[from].replace(targets).map_or(Ok(()), |_| Err(Cause::RepeatedBlock(from)))
    }

    fn blocks(&mut self, list: &str) -> Result<Vec<usize>, Cause> {
        list.split_whitespace().map(|word| self.block(word)).collect()
    }

    fn block(&mut self, word: &str) -> Result<usize, Cause> {
        let block = word.parse().ok().filter(|&block| block < MOST_BLOCKS);
        let block: usize = block.ok_or_else(|| Cause::NotABlock(word.to_owned()))?;
        if block >= self.successors.len() {
            self.successors.resize(block + 1, None);
        }
        Ok(block)
    }
}

impl FromStr for Graph {
    type Err = ParseGraphError;

    fn from_str(text: &str) -> Result<Self, ParseGraphError> {
        let mut parser = Parser::default();
        for (line, statements) in (1..).zip(text.lines()) {
            for statement in statements.split(';').map(str::trim).filter(|s| !s.is_empty()) {
                let located = |cause| ParseGraphError { line, statement: statement.into(), cause };
                parser.statement(statement).map_err(located)?;
            }
        }
        let Parser { entries, successors } = parser;
        let entries = entries.unwrap_or_else(|| (0..successors.len()).take(1).collect());
        Ok(Self::new(entries, successors.into_iter().map(Option::unwrap_or_default)))
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |f: &mut fmt::Formatter<'_>, blocks: &[usize]| {
            blocks.iter().try_for_each(|block| write!(f, " {block}"))
        };
        let mut separator = "";
        if self.entries() != [0] {
            f.write_str("entries")?;
            list(f, self.entries())?;
            separator = "; ";
        }
        for block in self.blocks() {
            let targets = self.successors(block);
            write!(f, "{separator}{block}{}", if targets.is_empty() { "" } else { " ->" })?;
            list(f, targets)?;
            separator = "; ";
        }
        Ok(())
    }
}

/// The text in quotes, so that proptest reports a graph that can be pasted into a test.
impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}
