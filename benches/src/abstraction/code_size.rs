//! The machine code and build time that each further IR adds to a program.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::harness::{Contest, Report, Suite, cargo, output_of, repository, timed};

/// Some analyses, and the ways for a program to hand them its IRs.
struct Study {
    analyses: &'static str,
    further_irs: usize,
    /// The text of a program with so many IRs.
    program: fn(usize, &Way) -> String,
    ways: &'static [Way],
}

/// A name, the argument of `analyse`, and whether each IR has its own type of id.
type Way = (&'static str, &'static str, bool);

const STUDIES: [Study; 2] = [
    Study {
        analyses: "Statistics, both trees and cycles",
        further_irs: 8,
        program: graph_program,
        ways: &[
            ("Generics, each IR with its own ids", "&ir", true),
            ("Generics, one type of id", "&ir", false),
            (
                "`dyn`, one type of id",
                "black_box(&ir as &dyn Cfg<Block = Id0, Numbering = Dense<Id0>>)",
                false,
            ),
            ("`FlatCfg`, one type of id", "&FlatCfg::new(&ir)", false),
        ],
    },
    Study {
        analyses: "Liveness, SCCP and uniformity",
        further_irs: 3,
        program: code_program,
        ways: &[
            ("Specialised by hand, each IR with its own ids", "ir.read_directly()", true),
            ("Generics, each IR with its own ids", "Analyses::new(&ir)", true),
            ("Generics, one type of id", "Analyses::new(&ir)", false),
            ("`dyn`, one type of id", "Analyses::new(black_box::<Dynamic>(&ir))", false),
        ],
    },
];

fn code_program(count: usize, &(_, argument, has_own_ids): &Way) -> String {
    let ids = |n: usize| if has_own_ids { n } else { 0 };
    let irs = (0..count).map(|n| format!("ir!({n}, Id{n}, Ir{n}, Id{});\n", ids(n)));
    let runs =
        (0..count).map(|n| format!("let ir = black_box(Ir{n}::default()); analyse({argument});\n"));
    let (irs, runs) = (String::from_iter(irs), String::from_iter(runs));
    format!("{}{irs}fn main() {{ {runs} }}", include_str!("code_program.rs.in"))
}

/// A program with `count` IRs that differ in layout, so that the linker cannot merge their code.
fn graph_program(count: usize, &(_, argument, has_own_ids): &Way) -> String {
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
    rustc.args(["--edition=2024", "-Copt-level=3", "-Ccodegen-units=1", "-Cstrip=symbols"]);
    for name in ["meetpoint", "meetpoint_passes"] {
        rustc.arg(format!("--extern={name}={}/lib{name}.rlib", libraries.display()));
    }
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
    let build = "build --release -p meetpoint -p meetpoint-passes --features meetpoint/unstable-baseline --target-dir";
    output_of(cargo().args(build.split(' ')).arg(&folder).current_dir(repository()))?;
    report.text(
        "What one more IR adds to a program that runs the analyses on each: to the stripped binary, and \
         to the time of an optimised build on one core.",
    );
    for study in &STUDIES {
        let rows = study.ways.iter().map(|way| measure(study, way, &folder));
        report.table(&[study.analyses, "Code", "Build time"], rows.collect::<Result<Vec<_>>>()?);
    }
    Ok(())
}

fn measure(study: &Study, way: &Way, folder: &Path) -> Result<Vec<String>> {
    let (libraries, further) = (&folder.join("release"), study.further_irs);
    let (mut contest, mut sizes) = (Contest::default(), Vec::new());
    for (side, count) in [("one", 1), ("many", 1 + further)] {
        let source = folder.join(format!("{side}.rs"));
        fs::write(&source, (study.program)(count, way))?;
        compile(&source, libraries)?;
        sizes.push(fs::metadata(source.with_extension("bin"))?.len() as f64);
        contest.add_self_timed(side, move || timed(|| compile(&source, libraries)));
    }
    let times = contest.run(3);
    Ok(vec![
        way.0.to_owned(),
        format!("{:.1} KiB", (sizes[1] - sizes[0]) / further as f64 / 1024.0),
        format!("{:.0} ms", (times.seconds("many") - times.seconds("one")) / further as f64 * 1e3),
    ])
}
