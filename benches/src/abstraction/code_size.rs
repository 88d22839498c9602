//! The machine code and build time that each further IR adds to a program.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::harness::{Contest, Report, Suite, cargo, output_of, repository, timed};

const FURTHER_IRS: usize = 8;

/// How a program hands its IR to `analyse`, and whether each IR has its own type of id.
const WAYS: [(&str, &str, bool); 4] = [
    ("Generics, each IR with its own ids", "&ir", true),
    ("Generics, one type of id", "&ir", false),
    (
        "`dyn`, one type of id",
        "black_box(&ir as &dyn Cfg<Block = Id0, Numbering = Dense<Id0>>)",
        false,
    ),
    ("`FlatCfg`, one type of id", "&FlatCfg::new(&ir)", false),
];

/// A program with `count` IRs that differ in layout, so that the linker cannot merge their code.
fn program(count: usize, argument: &str, has_own_ids: bool) -> String {
    let ir = |n: usize| {
        let id = if has_own_ids { n } else { 0 };
        format!(
            "#[derive(Clone, Copy, PartialEq, Eq)] struct Id{n}(u32);
            impl DenseIndex for Id{n} {{ fn index(id: Self) -> usize {{ (id.0 >> {n}) as usize }} }}
            struct Ir{n}(Vec<([u64; {n}], Vec<Id{id}>)>);
            impl Cfg for Ir{n} {{
                type Block = Id{id};
                type Numbering = Dense<Id{id}>;
                fn entries(&self, out: &mut Sink<Id{id}>) {{ out.push(Id{id}(0)) }}
                fn successors(&self, b: Id{id}, out: &mut Sink<Id{id}>) {{ out.extend(&self.0[b.0 as usize].1) }}
                fn blocks(&self, out: &mut Sink<Id{id}>) {{ out.extend((0..self.0.len() as u32).map(Id{id})) }}
                fn block_count_hint(&self) -> usize {{ self.0.len() }}
            }}
            fn run{n}() {{ let ir = black_box(Ir{n}(Vec::new())); analyse({argument}); }}\n"
        )
    };
    format!(
        "#![allow(dead_code)]
        use meetpoint::*;
        use std::hint::black_box;
        #[inline(never)]
        fn analyse<G: Cfg + ?Sized>(g: &G) {{
            black_box((GraphStats::new(g), DominatorTree::new(g), PostDominatorTree::new(g), CycleInfo::new(g)));
        }}
        {}
        fn main() {{ {} }}",
        (0..count).map(ir).collect::<String>(),
        (0..count).map(|n| format!("run{n}();")).collect::<String>(),
    )
}

fn compile(source: &Path, libraries: &Path) -> Result<String> {
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--edition=2024",
        "-Copt-level=3",
        "-Ccodegen-units=1",
        "-Cstrip=symbols",
        "--extern",
    ]);
    rustc.arg(format!("meetpoint={}", libraries.join("libmeetpoint.rlib").display()));
    output_of(
        rustc
            .arg("-L")
            .arg(libraries.join("deps"))
            .arg(source)
            .arg("-o")
            .arg(source.with_extension("bin")),
    )
}

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.heading("Each further IR");
    if suite.quick {
        report.left_out("code size and build time, which need a full run.");
        return Ok(());
    }
    let folder = suite.work.join("code-size");
    let mut build = cargo();
    output_of(
        build
            .args(["build", "--release", "-p", "meetpoint", "--target-dir"])
            .arg(&folder)
            .current_dir(repository()),
    )?;
    let libraries = &folder.join("release");
    let mut rows = Vec::new();
    for (name, argument, has_own_ids) in WAYS {
        let (mut contest, mut sizes) = (Contest::default(), Vec::new());
        for (side, count) in [("one", 1), ("many", 1 + FURTHER_IRS)] {
            let source = folder.join(format!("{side}.rs"));
            fs::write(&source, program(count, argument, has_own_ids))?;
            compile(&source, libraries)?;
            sizes.push(fs::metadata(source.with_extension("bin"))?.len() as f64);
            contest.add_self_timed(side, move || timed(|| compile(&source, libraries)));
        }
        let times = contest.run(3);
        rows.push(vec![
            name.to_owned(),
            format!("{:.1} KiB", (sizes[1] - sizes[0]) / FURTHER_IRS as f64 / 1024.0),
            format!(
                "{:.0} ms",
                (times.seconds("many") - times.seconds("one")) / FURTHER_IRS as f64 * 1e3
            ),
        ]);
    }
    report.text(format!(
        "A program that runs all four analyses on {} IRs against one that runs them on one, per IR added: \
         the stripped binary, and the time of an optimised build on one core.",
        1 + FURTHER_IRS
    ));
    report.table(&["", "Code", "Build time"], rows);
    Ok(())
}
