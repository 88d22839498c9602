//! Statements as indented pseudo-code.

use meetpoint::structure::statements::{Arm, Arms, Sequence, Statement, Statements};

use super::facts::Block;
use super::statements::{BlockText, Test};
use crate::input::Outline;

/// Each line with its depth. `texts` is empty for a graph that has no instructions.
pub fn lines(
    statements: &Statements<Block>,
    outline: &Outline<'_>,
    texts: &[BlockText],
) -> Vec<(usize, String)> {
    let (lines, scopes, jumps) = Default::default();
    let tasks = vec![Task::Run(statements.tree())];
    let mut writer = Writer { outline, texts, lines, tasks, scopes, jumps, depth: 0, last: 0 };
    while let Some(task) = writer.tasks.pop() {
        writer.run(task);
    }
    writer.with_labels()
}

enum Task<'a> {
    Run(Sequence<'a, Block>),
    /// The second arm of an `if`.
    Else(Sequence<'a, Block>),
    Case(String, Sequence<'a, Block>),
    Outdent,
    /// Ends a scope, and its braces too unless it is an `else if`.
    Close {
        has_brace: bool,
    },
}

#[derive(Clone, Copy)]
struct Scope {
    /// The line that would carry its label.
    line: usize,
    /// The same, for the innermost loop, which may be itself.
    innermost_loop: Option<usize>,
}

struct Writer<'a> {
    outline: &'a Outline<'a>,
    texts: &'a [BlockText],
    lines: Vec<(usize, String)>,
    tasks: Vec<Task<'a>>,
    scopes: Vec<Scope>,
    /// The line of each jump that needs a label, and that of its scope.
    jumps: Vec<(usize, usize)>,
    depth: usize,
    /// The block that was written last.
    last: Block,
}

/// The statements.
impl<'a> Writer<'a> {
    fn run(&mut self, task: Task<'a>) {
        match task {
            Task::Run(mut rest) => {
                if let Some(statement) = rest.next() {
                    self.tasks.push(Task::Run(rest));
                    self.statement(statement);
                }
            }
            Task::Else(body) => self.otherwise(body),
            Task::Case(cases, body) => {
                self.line(format!("{cases}:"));
                self.depth += 1;
                self.tasks.extend([Task::Outdent, Task::Run(body)]);
            }
            Task::Outdent => self.depth -= 1,
            Task::Close { has_brace } => {
                self.scopes.pop();
                if has_brace {
                    self.depth -= 1;
                    self.line("}");
                }
            }
        }
    }

    fn statement(&mut self, statement: Statement<'a, Block>) {
        match statement {
            Statement::Code(block) => self.code(block),
            Statement::Block(body) => {
                self.open(false, |this| this.line("{"));
                self.tasks.push(Task::Run(body));
            }
            Statement::Loop { mut body, goes_on, .. } => {
                self.open(true, |this| {
                    match goes_on.map(|slot| (slot, body.next(), body.next())) {
                        Some((slot, Some(Statement::Code(block)), _)) => {
                            this.head("while", block, slot)
                        }
                        _ => this.line("loop {"),
                    }
                });
                self.tasks.push(Task::Run(body));
            }
            Statement::Branch { flag: Some(flag), mut arms, .. }
                if arms.clone().nth(1).is_none() =>
            {
                let Some(Arm { cases, body, .. }) = arms.next() else { return };
                let tests =
                    Vec::from_iter(cases.iter().map(|case| format!("flag{flag} == {case}")));
                self.open(false, |this| this.line(format!("if {} {{", tests.join(" || "))));
                self.tasks.push(Task::Run(body));
            }
            Statement::Branch { flag, arms, .. } => {
                match two_ways(&arms).filter(|_| flag.is_none()) {
                    Some((slot, [first, second])) => {
                        let condition = self.condition(self.last, slot);
                        self.open(false, |this| this.line(format!("if {condition} {{")));
                        self.tasks.extend([Task::Else(second), Task::Run(first)]);
                    }
                    None => self.switch(flag, arms),
                }
            }
            Statement::Break(depth) => self.jump("break", depth),
            Statement::Continue(depth) => self.jump("continue", depth),
            Statement::Set { flag, value } => self.line(format!("flag{flag} = {value}")),
        }
    }

    fn otherwise(&mut self, body: Sequence<'a, Block>) {
        let mut rest = body.clone();
        let link = match [(); 3].map(|()| rest.next()) {
            [None, ..] => return,
            [
                Some(Statement::Code(block)),
                Some(Statement::Branch { flag: None, arms, .. }),
                None,
            ] => two_ways(&arms).map(|ways| (block, ways)),
            _ => None,
        };
        self.depth -= 1;
        match link {
            Some((block, (slot, [first, second]))) => {
                self.head("} else if", block, slot);
                // It ends where the whole chain does, so the two can share a label.
                self.scopes.extend(self.scopes.last().copied());
                let close = Task::Close { has_brace: false };
                self.tasks.extend([close, Task::Else(second), Task::Run(first)]);
            }
            None => {
                self.line("} else {");
                self.tasks.push(Task::Run(body));
            }
        }
        self.depth += 1;
    }

    fn switch(&mut self, flag: Option<u32>, arms: Arms<'a, Block>) {
        let (block, test) = (self.last, self.test(self.last));
        let subject = match (flag, test) {
            (Some(flag), _) => format!("flag{flag}"),
            (_, Some(Test::Switch(terms))) => terms[0].clone(),
            _ => format!("{} ->", self.outline.shown(block)),
        };
        self.open(false, |this| this.line(format!("switch {subject} {{")));
        let first = self.tasks.len();
        for Arm { cases, body, .. } in arms {
            let case = |&case: &u32| match (flag, test) {
                (Some(_), _) => case.to_string(),
                (_, Some(Test::Switch(terms))) => terms[case as usize].clone(),
                _ => self.target(block, case),
            };
            let head =
                if flag.is_none() && matches!(test, Some(Test::Switch(_))) && cases.contains(&0) {
                    "default".into()
                } else {
                    let mut names = Vec::from_iter(cases.iter().map(case));
                    names.dedup();
                    format!("case {}", names.join(", "))
                };
            self.tasks.push(Task::Case(head, body));
        }
        self.tasks[first..].reverse();
    }

    fn open(&mut self, is_loop: bool, head: impl FnOnce(&mut Self)) {
        let (line, around) =
            (self.lines.len(), self.scopes.last().and_then(|it| it.innermost_loop));
        self.scopes.push(Scope { line, innermost_loop: if is_loop { Some(line) } else { around } });
        head(self);
        self.depth += 1;
        self.tasks.push(Task::Close { has_brace: true });
    }

    fn jump(&mut self, word: &str, depth: u32) {
        let last = self.scopes.len() - 1;
        let target = self.scopes[last - depth as usize].line;
        if Some(target) != self.scopes[last].innermost_loop {
            self.jumps.push((self.lines.len(), target));
        }
        self.line(word);
    }

    /// Numbers the scopes that a jump names, in the order of the text.
    fn with_labels(mut self) -> Vec<(usize, String)> {
        self.jumps.sort_unstable_by_key(|&(_, scope)| scope);
        for (jumps, number) in self.jumps.chunk_by(|a, b| a.1 == b.1).zip(1..) {
            self.lines[jumps[0].1].1.insert_str(0, &format!("'L{number}: "));
            jumps.iter().for_each(|&(line, _)| self.lines[line].1 += &format!(" 'L{number}"));
        }
        self.lines
    }
}

/// The blocks and their tests.
impl<'a> Writer<'a> {
    fn line(&mut self, text: impl Into<String>) {
        self.lines.push((self.depth, text.into()));
    }

    fn code(&mut self, block: Block) {
        self.last = block;
        let name = self.outline.shown(block);
        let Some(text) = self.texts.get(block as usize) else { return self.line(name.to_string()) };
        self.line(format!("{name}:"));
        self.lines.extend(text.lines.iter().map(|line| (self.depth + 1, line.clone())));
    }

    /// Opens a statement whose condition first runs `block`.
    fn head(&mut self, words: &str, block: Block, slot: u32) {
        let (name, condition) = (self.outline.shown(block), self.condition(block, slot));
        match self.texts.get(block as usize).map(|text| &text.lines[..]) {
            None => self.line(format!("{words} {condition} {{")),
            Some([]) => self.line(format!("{words} ({name}: {condition}) {{")),
            Some([only]) => self.line(format!("{words} ({name}: {only}; {condition}) {{")),
            Some(_) => {
                self.line(format!("{words} ("));
                self.depth += 1;
                self.code(block);
                self.line(condition);
                self.depth -= 1;
                self.line(") {");
            }
        }
    }

    fn test(&self, block: Block) -> Option<&'a Test> {
        self.texts.get(block as usize)?.test.as_ref()
    }

    fn target(&self, block: Block, slot: u32) -> String {
        self.outline.shown(self.outline.successors_of(block)[slot as usize]).to_string()
    }

    /// That `block`, which has two successors, picks `slot`.
    fn condition(&self, block: Block, slot: u32) -> String {
        match self.test(block) {
            Some(Test::Condition(it)) => format!("{}{it}", if slot == 0 { "" } else { "!" }),
            Some(Test::Switch(terms)) => terms.join(if slot == 0 { " != " } else { " == " }),
            None => format!("{} -> {}", self.outline.shown(block), self.target(block, slot)),
        }
    }
}

/// If there are just two arms of one case each: the case of the one to write first, and their bodies.
fn two_ways<'a>(arms: &Arms<'a, Block>) -> Option<(u32, [Sequence<'a, Block>; 2])> {
    let mut arms = arms.clone();
    let (a, b, None) = (arms.next()?, arms.next()?, arms.next()) else { return None };
    let (first, second) = if a.body.is_empty() { (b, a) } else { (a, b) };
    let (&[slot], [_]) = (first.cases, second.cases) else { return None };
    Some((slot, [first.body, second.body]))
}
