//! The first pass over a module, which finds its top-level entities and enters none of them.

use meetpoint_text::{MAX_TEXT_BYTES, Span};

use crate::error::{ErrorKind, Parsed, SyntaxError};
use crate::name::Name;
use crate::syntax::{Kind, Parser};

/// Something named at the top level.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entity {
    /// With its sigil, which tells what kind of thing it is.
    pub(crate) name: Span,
    /// What follows the `=`, or a function's head from `define` or `declare` on.
    pub(crate) content: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct DefinitionSyntax {
    pub(crate) head: Entity,
    /// With its braces.
    pub(crate) body: Span,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    pub(super) definitions: Vec<DefinitionSyntax>,
    /// Functions, variables, aliases, types and attribute groups.
    pub(super) entities: Vec<Entity>,
    /// Apart from the rest, since there can be millions and few passes ask for one.
    pub(super) metadata: Vec<Entity>,
    /// How many of those have a name and not a number.
    pub(super) named_nodes: usize,
    pub(super) data_layout: Option<Span>,
    pub(super) triple: Option<Span>,
    pub(super) has_source_filename: bool,
}

pub(super) fn scan(text: &str) -> Parsed<Outline> {
    let refuse = |kind| Err(SyntaxError::new(kind, Span::default()));
    if text.len() > MAX_TEXT_BYTES {
        return refuse(ErrorKind::TextTooLong);
    } else if is_bitcode(text) {
        return refuse(ErrorKind::Bitcode);
    }
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut parser = Parser::new(text, Span::new(start, text.len()));
    if parser.kind() != Kind::End && !at_entity(&parser) {
        return Err(parser.error(ErrorKind::NotIr(parser.describe())));
    }
    let mut outline = Outline::default();
    while parser.kind() != Kind::End {
        outline.entity(&mut parser)?;
    }
    Ok(outline)
}

/// Knows bare and wrapped bitcode, as they look once decoded as Latin-1 or as lossy UTF-8.
fn is_bitcode(text: &str) -> bool {
    ["BC\u{c0}\u{de}", "BC\u{fffd}", "\u{de}\u{c0}\x17\x0b", "\u{fffd}\u{fffd}\x17\x0b"]
        .iter()
        .any(|magic| text.starts_with(magic))
}

fn at_entity(parser: &Parser<'_>) -> bool {
    match parser.kind() {
        Kind::Word => match parser.text() {
            "define" | "declare" | "attributes" | "source_filename" | "deplibs" => true,
            "uselistorder" | "uselistorder_bb" => true,
            "target" => matches!(parser.ahead().text(), "triple" | "datalayout"),
            "module" => parser.ahead().at_word("asm"),
            _ => false,
        },
        Kind::Global | Kind::Local | Kind::Comdat | Kind::Metadata | Kind::Summary => {
            parser.at_definition()
        }
        _ => false,
    }
}

const AN_ENTITY: &str = "a function, a global, a type or metadata";

impl Outline {
    fn entity(&mut self, parser: &mut Parser<'_>) -> Parsed<()> {
        if !at_entity(parser) {
            return Err(parser.unexpected(AN_ENTITY));
        } else if parser.text().starts_with("uselistorder") {
            return parser.use_list_order().map(drop);
        }
        let (kind, word, start) = (parser.kind(), parser.text(), parser.token.start);
        let mut name = parser.bump();
        self.has_source_filename |= word == "source_filename";
        match word {
            "define" => return self.definition(parser, start),
            "declare" => {
                name = name_and_parameters(parser)?;
                skip_rest(parser, kind)?;
                self.entities.push(Entity { name, content: parser.since(start) });
                return Ok(());
            }
            "attributes" => name = parser.expect_kind(Kind::Hash, "an attribute group")?,
            "target" if parser.eat_word("datalayout") => {
                parser.expect("`=`")?;
                self.data_layout = Some(parser.expect_kind(Kind::String, "a data layout")?);
                return Ok(());
            }
            "source_filename" | "target" => {
                let is_triple = parser.eat_word("triple");
                parser.expect("`=`")?;
                let string = parser.expect_kind(Kind::String, "a string")?;
                self.triple = is_triple.then_some(string).or(self.triple);
                return Ok(());
            }
            _ if kind == Kind::Word => return skip_rest(parser, kind),
            _ => {}
        }
        parser.expect("`=`")?;
        if kind == Kind::Local && !parser.eat_word("type") {
            return Err(parser.unexpected("`type`, since this is outside any function"));
        }
        let start = parser.token.start;
        let list = if kind == Kind::Metadata {
            parser.metadata_node()?;
            self.named_nodes += usize::from(!word[1..].starts_with(|it: char| it.is_ascii_digit()));
            &mut self.metadata
        } else {
            parser.skip()?;
            skip_rest(parser, kind)?;
            &mut self.entities
        };
        list.push(Entity { name, content: parser.since(start) });
        Ok(())
    }

    fn definition(&mut self, parser: &mut Parser<'_>, start: usize) -> Parsed<()> {
        let name = name_and_parameters(parser)?;
        let cut_off = |parser: &Parser<'_>| {
            let function = Name::after_sigil(parser.slice(name)).decoded().into_owned();
            parser.error_at(ErrorKind::CutOff(function), name)
        };
        while !parser.at(b'{') {
            if parser.kind() == Kind::End {
                return Err(cut_off(parser));
            } else if parser.kind() == Kind::Label || at_entity(parser) {
                return Err(parser.unexpected("`{`"));
            } else if parser.at_function_data() {
                parser.bump();
                parser.typed_value()?;
            } else if parser.eat_kind(Kind::Metadata) {
                parser.metadata_node()?;
            } else {
                parser.skip()?;
            }
        }
        let (head, brace) = (Entity { name, content: parser.since(start) }, parser.token.start);
        parser.skip().map_err(|_| cut_off(parser))?;
        self.entities.push(head);
        self.definitions.push(DefinitionSyntax { head, body: parser.since(brace) });
        Ok(())
    }
}

/// Moves past a function's parameters, and returns its name.
fn name_and_parameters(parser: &mut Parser<'_>) -> Parsed<Span> {
    while parser.kind() != Kind::Global {
        if parser.kind() == Kind::End || at_entity(parser) {
            return Err(parser.unexpected("the function's name"));
        }
        parser.skip()?;
    }
    let name = parser.bump();
    if !parser.at(b'(') {
        return Err(parser.unexpected("`(`"));
    }
    parser.skip().map(|()| name)
}

/// Moves to the next entity, but not over the remains of a function whose `define` is damaged.
fn skip_rest(parser: &mut Parser<'_>, entity: Kind) -> Parsed<()> {
    while parser.kind() != Kind::End && !at_entity(parser) {
        let is_stray = match parser.kind() {
            Kind::Label => entity != Kind::Summary,
            Kind::Global => parser.ahead().at(b'('),
            Kind::Mark(b'}') => true,
            _ => false,
        };
        if is_stray {
            return Err(parser.unexpected("`define` or `declare` before this"));
        }
        parser.skip()?;
    }
    Ok(())
}
