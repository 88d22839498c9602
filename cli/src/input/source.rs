//! A file as text, and which IR it holds.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use meetpoint_text::{Position, lone_carriage_return};

use super::dumps::{self, Dump};
use crate::arguments::Ir;
use crate::failure::Failure;
use crate::limits::FILE_BYTES;
use crate::names;

/// The two ways in which LLVM bitcode starts: bare, and in its wrapper.
const BITCODE: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// A file, or one dump in it.
pub struct Source {
    pub name: String,
    pub text: String,
    pub ir: Ir,
    /// Whether bytes that are not text had to be replaced.
    pub is_lossy: bool,
    pub dump: Option<Dump>,
    /// How many lines of the file come before `text`.
    pub lines_before: usize,
    /// Where the line breaks of `text` are, once many lines are asked for.
    pub line_breaks: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn read(path: &Path, fallback: Option<Ir>) -> Result<Self, Failure> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
        let fail = |message: &str| Failure::new(message).about(&name);
        let bytes = if is_stdin { read_within_limit(io::stdin(), 0) } else { read_file(path) };
        let bytes = bytes.map_err(|error| fail(&error.to_string()))?;
        if BITCODE.iter().any(|magic| bytes.starts_with(magic)) {
            return Err(fail("this is LLVM bitcode; run `llvm-dis` to turn it into text"));
        }
        let (mut text, is_lossy) = decode(bytes);
        if lone_carriage_return(&text).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if let Some((what, help)) = unreadable_kind(&text) {
            return Err(fail(what).help(help));
        }
        let ir = by_ending(path).or_else(|| by_content(&text)).or(fallback);
        // That is what a failed compiler leaves behind. Only Sparse prints nothing and means it.
        if ir != Some(Ir::Sparse) && text.trim_start().is_empty() {
            return Err(fail("the file is empty"));
        }
        let ir = ir.ok_or_else(|| {
            fail("cannot tell which IR this is")
                .help("name it with `--ir llvm`, `mir`, `clif`, `sparse` or `json`")
        })?;
        Ok(Self {
            name,
            text,
            ir,
            is_lossy,
            dump: None,
            lines_before: 0,
            line_breaks: OnceLock::new(),
        })
    }

    /// The dumps in the file that `pass` names, or all of them. An ordinary file is its own one part.
    pub fn into_parts(self, pass: Option<&str>) -> Result<Vec<Self>, Failure> {
        let fail = |message: &str| Failure::new(message).about(&self.name);
        let Some(sections) = (self.ir == Ir::Llvm).then(|| dumps::split(&self.text)).flatten()
        else {
            return match pass {
                None => Ok(vec![self]),
                Some(_) => Err(fail("`--pass` needs the output of `opt -print-after-all`")),
            };
        };
        if sections.is_empty() {
            return Err(fail("none of these dumps holds a whole function")
                .help(Dump::HOW_TO_SEE_LOOP_PASSES));
        }
        let is_chosen = |dump: &Dump| pass.is_none_or(|typed| dump.is_called(typed));
        let dumps = || sections.iter().map(|section| &section.dump);
        if let Some(typed) = pass.filter(|_| !dumps().any(is_chosen)) {
            let failure = names::unknown("pass", typed, dumps().map(|dump| &dump.pass));
            return Err(failure.about(format!("{}, among the dumps of whole functions", self.name)));
        }
        let chosen = sections.into_iter().filter(|section| is_chosen(&section.dump));
        let part = |dumps::Section { dump, bytes, lines_before }| Self {
            name: self.name.clone(),
            text: self.text[bytes].into(),
            dump: Some(dump),
            lines_before,
            line_breaks: OnceLock::new(),
            ..self
        };
        Ok(chosen.map(part).collect())
    }

    /// The line of the file that holds a byte of `text`, in logarithmic time.
    pub fn line_of(&self, offset: usize) -> usize {
        let find = || self.text.match_indices('\n').map(|(at, _)| at).collect();
        self.lines_before
            + 1
            + self.line_breaks.get_or_init(find).partition_point(|&at| at < offset)
    }

    /// The words of `span` between single spaces, with nothing that a terminal would act on.
    pub fn on_one_line(&self, span: meetpoint_text::Span) -> String {
        let words = self.text[span.range()].split(|c: char| c.is_whitespace() || c.is_control());
        Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
    }

    /// Where a byte of `text` is in the file.
    pub fn position(&self, offset: usize) -> Position {
        let Position { line, column } = Position::of(&self.text, offset);
        Position { line: line + self.lines_before, column }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.dump.iter().try_for_each(|dump| write!(f, ", {dump}"))
    }
}

/// What the text is and what to do instead, if it is output that people take for LLVM's MIR.
fn unreadable_kind(text: &str) -> Option<(&'static str, &'static str)> {
    const RUSTC: [&str; 3] = ["// WARNING: This output format is intended", "// MIR for `", "fn "];
    if RUSTC.iter().any(|start| text.trim_start().starts_with(start)) {
        return Some((
            "this is rustc's MIR, which is not LLVM's machine IR and cannot be read",
            "use `rustc --emit=llvm-ir`",
        ));
    }
    let mut headings = memchr::memmem::find_iter(text.as_bytes(), "# Machine code for function ");
    let has_heading = headings.any(|at| at == 0 || text[..at].ends_with('\n'));
    // In a real MIR file, that is a comment.
    let is_mir = || text.lines().any(|line| line.trim_start().starts_with("body:"));
    (has_heading && !is_mir()).then_some((
        "this is a listing of machine code, as from `llc -print-after`, which is not MIR",
        "write MIR with `llc -stop-after=PASS -o FILE.mir`",
    ))
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_within_limit(file, size)
}

fn read_within_limit(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    if expected <= FILE_BYTES {
        let mut bytes = Vec::with_capacity(expected as usize + 1);
        if reader.take(FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 <= FILE_BYTES {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(format!("larger than the limit of {} GiB for one file", FILE_BYTES >> 30)))
}

/// UTF-8, or what a byte-order mark says.
fn decode(bytes: Vec<u8>) -> (String, bool) {
    let bytes = match encoding_rs::Encoding::for_bom(&bytes) {
        // The usual case needs no copy.
        None => match String::from_utf8(bytes) {
            Ok(text) => return (text, false),
            Err(error) => error.into_bytes(),
        },
        Some(_) => bytes,
    };
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
    (Cow::into_owned(text), is_lossy)
}

fn by_ending(path: &Path) -> Option<Ir> {
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "ll" => Some(Ir::Llvm),
        "mir" => Some(Ir::Mir),
        "clif" => Some(Ir::Clif),
        "sparse" => Some(Ir::Sparse),
        "json" => Some(Ir::Json),
        _ => None,
    }
}

/// Goes by the first line that only one IR has. MIR's first comes before the LLVM IR inside it.
fn by_content(text: &str) -> Option<Ir> {
    if text.trim_start().starts_with('{') {
        return Some(Ir::Json);
    }
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        match (words.next()?, words.next().unwrap_or_default()) {
            ("---" | "body:", _) => Some(Ir::Mir),
            (label, _) if label.starts_with("bb.0") => Some(Ir::Mir),
            ("define" | "declare" | "source_filename", _) | ("target", "triple" | "datalayout") => {
                Some(Ir::Llvm)
            }
            ("***", "IR") => Some(Ir::Llvm),
            (";", "***") if words.next() == Some("IR") => Some(Ir::Llvm),
            ("function", name) if name.starts_with(['%', 'u']) => Some(Ir::Clif),
            ("<entry-point>", _) => Some(Ir::Sparse),
            _ => None,
        }
    })
}
