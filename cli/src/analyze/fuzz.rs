//! Damaged files through the readers that the command owns, every analysis, and the error printer.

use clap::Parser;
use meetpoint_tests::mutate::fuzz;

use crate::arguments::{Arguments, Command, Ir};
use crate::input::{Module, Source};

const GRAPH_ANALYSES: &str =
    "stats,dom,postdom,frontier,control,cycles,loops,regions,endless,structure,statements";

fn is_accepted(ir: Ir, text: &str, shown: &str) -> bool {
    let Command::Analyze(options) =
        Arguments::parse_from(["meetpoint", "analyze", "-", "--show", shown]).command
    else {
        unreachable!("that is the command given");
    };
    let source = Source {
        name: "damaged".into(),
        text: text.into(),
        ir,
        is_lossy: false,
        dump: None,
        lines_before: 0,
        line_breaks: Default::default(),
    };
    let outcome = Module::parse(&source).and_then(|module| {
        module
            .select(None)
            .into_iter()
            .try_for_each(|f| super::render(&options, None, &source, f).map(drop))
    });
    outcome.map_err(|failure| assert!(failure.render_in(&source).starts_with("error"))).is_ok()
}

#[test]
fn damaged_json_is_read_or_refused() {
    let samples = [
        include_str!("../../../examples/graph.json"),
        r#"{"functions":[{"name":"é\u00e9\n","blocks":["0","1","2","3","4","5","6","7","8","9"],"dom":{"idom":[null]},
            "successors":[[1,5],[2],[3,1],[4,4,0],[],[6,2],[7],[6],[9],[8,4]]}]}"#,
    ];
    let words = ["null", "true", "1e9", "1.5", "[]", "{}", "version", "functions", "ud800"];
    fuzz(&samples, &words, 2000, |text| is_accepted(Ir::Json, text, GRAPH_ANALYSES));
}

#[test]
fn damaged_clif_is_read_or_refused() {
    let samples = [
        include_str!("../../../examples/collatz.clif"),
        include_str!("../../../examples/resume.clif"),
    ];
    let words = [
        "block99",
        "v4000000000",
        "ss4000000000",
        "v1 -> v2",
        "ret7",
        "br_table",
        "trap",
        "i128",
        "function",
    ];
    fuzz(&samples, &words, 2000, |text| {
        is_accepted(
            Ir::Clif,
            text,
            &format!("{GRAPH_ANALYSES},liveness,poison,constants,memory,ranges,induction"),
        )
    });
}
