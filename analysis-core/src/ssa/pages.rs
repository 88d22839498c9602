//! What the builder knows of each variable in each block.

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::search::Known;
use super::web::Variable;
use crate::index::{Block, Index, Packed, Table, index_type};

index_type! {
    /// The entries of one variable for some neighbouring blocks.
    Page
}

const PAGE_LENGTH: u32 = 32;

/// The page that a variable used last.
#[derive(Clone, Copy, Default)]
struct OpenPage {
    first: Packed<Block>,
    page: Page,
    is_in_directory: bool,
}

/// A variable is mostly read near where it was last, and then needs no hashing.
#[derive(Clone)]
pub(super) struct Pages {
    pages: Table<Page, [Known; PAGE_LENGTH as usize]>,
    open: Table<Variable, OpenPage>,
    /// By variable and first block, each page of a variable that has several.
    directory: HashMap<(Variable, Block), Page, FxBuildHasher>,
}

impl Pages {
    pub(super) fn new(room: usize) -> Self {
        let (pages, open) = (Table::with_capacity(room), Table::with_capacity(room));
        Self { pages, open, directory: HashMap::default() }
    }

    /// How many entries there is memory for.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.pages.len() * PAGE_LENGTH as usize
    }

    #[inline]
    pub(super) fn entry(&mut self, variable: Variable, block: Block) -> &mut Known {
        let offset = block.0 % PAGE_LENGTH;
        let first = Block(block.0 - offset);
        let page = match self.open.get(variable) {
            Some(open) if open.first == Packed::some(first) => open.page,
            _ => self.turn_to(variable, first),
        };
        &mut self.pages[page][offset as usize]
    }

    fn turn_to(&mut self, variable: Variable, first: Block) -> Page {
        let Self { pages, open, directory } = self;
        if variable.index() >= open.len() {
            open.items.resize(variable.index() + 1, OpenPage::default());
        }
        let (old, mut add_page) = (open[variable], || pages.push(Default::default()));
        let page = match old.first.get() {
            None => add_page(),
            Some(block) => {
                if !old.is_in_directory {
                    directory.reserve(if directory.is_empty() { 4 * open.len() } else { 0 });
                    directory.insert((variable, block), old.page);
                }
                *directory.entry((variable, first)).or_insert_with(add_page)
            }
        };
        let is_in_directory = old.first != Packed::NONE;
        open[variable] = OpenPage { first: Packed::some(first), page, is_in_directory };
        page
    }
}
