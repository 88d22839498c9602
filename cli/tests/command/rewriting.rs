//! `verify`, and the commands that write IR. The library's tests cover what the rewrites mean.

use std::fs;

use super::*;

#[test]
fn verify_reports_every_fault_with_its_line() {
    let text = "define i32 @f(i1 %c) {
top:
  br i1 %c, label %arm, label %join
arm:
  %x = add i32 1, 2
  br label %join
join:
  %p = phi i32 [ 0, %top ]  %y = add i32 %x, 1
  ret i32 %x
}";
    let run = piping(text, "verify -");
    let expected = "\
<stdin>:8:3: in f: this phi lacks an input from arm
<stdin>:8:29: in f: the definition of %x does not dominate this use
<stdin>:9:3: in f: the definition of %x does not dominate this use
<stdin>: 3 faults in 1 function
";
    assert_eq!((run.status, &*run.out), (Some(1), expected));
    piping(text, "verify - missing.ll").refused("missing.ll");
}

#[test]
fn verify_accepts_the_samples() {
    let printed = meetpoint(&format!("verify {}", SAMPLES[..4].join(" "))).succeeded();
    assert_eq!(printed.matches(": 0 faults in ").count(), 4);
}

#[test]
fn the_rewrites_chain_through_pipes() {
    for method in ["cytron", "braun"] {
        let in_ssa = meetpoint(&format!("to-ssa {TOUR} --method {method}")).succeeded();
        assert_eq!((in_ssa.matches(" phi ").count(), in_ssa.contains("alloca")), (2, false));
        let pruned = piping(&in_ssa, "dce -").succeeded();
        assert!(
            in_ssa.contains("udiv") && !pruned.contains("udiv") && pruned.contains("label %hang, ")
        );
        let out_of_ssa = piping(pruned, "from-ssa -").succeeded();
        assert!(!out_of_ssa.contains(" phi ") && out_of_ssa.contains("alloca"));
        piping(out_of_ssa, "verify -").succeeded();
    }
    let copies = meetpoint("from-ssa examples/swap.mir").succeeded();
    assert!(read("examples/swap.mir").contains("= PHI") && !copies.contains("= PHI"));
}

#[test]
fn a_list_of_passes_does_what_the_commands_do_in_turn() {
    let in_ssa = meetpoint(&format!("to-ssa {TOUR}")).succeeded();
    let in_turn = piping(in_ssa, "dce -").succeeded();
    let at_once = meetpoint(&format!("rewrite {TOUR} --passes to-ssa,dce")).succeeded();
    assert_eq!(at_once, in_turn);
    let copies = meetpoint("rewrite examples/swap.mir --passes from-ssa").succeeded();
    assert_eq!(copies, meetpoint("from-ssa examples/swap.mir").succeeded());
}

#[test]
fn checking_and_timing_change_nothing_and_each_pass_gets_a_line() {
    for file in [TOUR, "examples/collatz.clif"] {
        let command = format!("rewrite {file} --passes split-critical-edges,optimize");
        let plain = meetpoint(&command).succeeded();
        assert_eq!(meetpoint(&format!("{command} --verify-each")).succeeded(), plain);
        let timed = meetpoint(&format!("{command} --time-passes"));
        assert_eq!((timed.status, timed.out), (Some(0), plain));
        let names = timed.err.lines().skip(1).map(|line| line.split(' ').next_back().unwrap());
        let standard = meetpoint_passes::Pipeline::standard();
        let expected = standard.passes().iter().map(|pass| pass.name());
        assert!(names.eq(["split-critical-edges"].into_iter().chain(expected)), "{}", timed.err);
    }
}

#[test]
fn the_times_count_the_functions_that_each_pass_changed() {
    let text = "define void @f() { %x = add i8 1, 2 ret void } define void @g() { ret void }";
    let times = piping(text, "rewrite - --passes dce,dce --time-passes").err;
    let counts = times.lines().map(|line| line.split_whitespace().nth(1).unwrap());
    assert!(counts.eq(["changed", "1", "0"]), "{times}");
}

#[test]
fn a_dump_is_what_the_passes_so_far_would_write() {
    let rewrite = |options: &str| meetpoint(&format!("rewrite {TOUR} --passes {options}"));
    let dump = |name, list| {
        format!("; *** IR Dump After {name} on [module] ***\n{}", rewrite(list).succeeded())
    };
    let (first, second) = (dump("to-ssa", "to-ssa"), dump("dce", "to-ssa,dce"));
    let plain = rewrite("to-ssa,dce").succeeded();
    for (name, expected) in [("all", first.clone() + &second), ("to-ssa", first), ("dce", second)] {
        let run = rewrite(&format!("to-ssa,dce --print-after {name}"));
        assert_eq!((run.status, &run.out, run.err), (Some(0), &plain, expected));
    }
    assert_eq!(rewrite("optimize --print-after optimize").err, dump("optimize", "optimize"));
    let so_far = dump("gvn", "inline,gvn");
    assert_eq!(rewrite("optimize --print-after gvn").err, so_far);
    rewrite("to-ssa,dce --print-after gvn").refused("`gvn`");
}

#[test]
fn only_the_named_function_is_rewritten() {
    let function = |name, dead| format!("define void @{name}() {{\n{dead}  ret void\n}}\n");
    let dead = "  %x = add i8 1, 2\n";
    let text = function("f", dead) + &function("g", dead);
    let written = piping(&text, "rewrite - --passes dce --function g").succeeded();
    assert_eq!(written, function("f", dead) + &function("g", ""));
    piping(&text, "rewrite - --passes dce --function h").refused("`h`");
}

#[test]
fn a_pass_that_makes_no_sense_says_so() {
    meetpoint(&format!("rewrite {TOUR} --passes dce,lcsa")).refused("lcssa");
    meetpoint(&format!("rewrite {TOUR}")).refused("--passes");
    meetpoint("rewrite examples/swap.mir --passes from-ssa,lcssa").refused("lcssa works only on");
    meetpoint("rewrite examples/graph.json --passes dce").refused("dce works only on");
    meetpoint("dce examples/collatz.clif").refused("rewrite --passes dce");
}

#[test]
fn every_pass_is_in_the_manual_and_runs_on_both_irs() {
    let help = meetpoint("rewrite --help").succeeded();
    let (_, passes) = help.split_once("--passes <LIST>\n").unwrap();
    let names = passes.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split(':').next());
    let names: Vec<_> = names.collect();
    assert!(names.len() >= 7, "{help}");
    for name in names {
        assert!(
            read("docs/passes.md").replace('_', "-").contains(&format!("\n| `{name}` |")),
            "{name}"
        );
        for (file, ir) in [(TOUR, "llvm"), ("examples/collatz.clif", "clif")] {
            let written = meetpoint(&format!("rewrite {file} --passes to-ssa,{name}")).succeeded();
            piping(written, &format!("verify - --ir {ir}")).succeeded();
        }
    }
}

#[test]
fn a_clif_file_keeps_the_text_around_the_functions_that_change() {
    let (head, tail) = ("test interpret\ntarget riscv32\n\n", " ; end\n; run: %f(1) == 1\n");
    let changed = "function %f(i8) -> i8 {\nblock0(v0: i8):\n jump block1(v0)\nblock1(v1: i8):\n return v1\n}";
    let same = "function %g() {\nblock0: ; stays\n return\n}\n";
    let text = [head, changed, tail, same].concat();
    let written = piping(&text, "rewrite - --ir clif --passes from-ssa").succeeded();
    assert!(
        written.starts_with(head) && written.ends_with(&["}", tail, same].concat()),
        "{written}"
    );
    assert!(written.contains("stack_addr.i32") && written.contains("block1:"), "{written}");
    let mistyped = text.replace("-> i8", "-> i16");
    piping(mistyped, "rewrite - --ir clif --passes dce").refused("cannot rewrite `%f`");
}

#[test]
fn typed_pointers_are_written_on_request() {
    let text = "define i8 @f() memory(none) { a: br label %b b: %v = phi i8 [ 1, %a ] ret i8 %v }";
    assert!(piping(text, "from-ssa -").succeeded().contains("load i8, ptr %v.slot"));
    assert!(piping(text, "from-ssa - --typed-pointers").succeeded().contains("load i8, i8* %v"));
}

#[test]
fn a_file_may_not_grow_without_end() {
    let (ty, string) = ("[100000 x i8]", "x".repeat(100_000));
    let uses = format!("store {ty} %v, ptr null\n").repeat(2000);
    let function = |name| {
        format!(
            "define void @{name}() {{ %s = alloca {ty} store {ty} c\"{string}\", ptr %s
             %v = load {ty}, ptr %s {uses} ret void }}\n"
        )
    };
    piping(["f", "g", "h"].map(function).concat(), "to-ssa -").refused("would grow by more than");
}

#[cfg(unix)]
#[test]
fn rewriting_in_place_keeps_the_link_and_the_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("real.ll"), folder.path().join("link.ll"));
    fs::write(&file, read(TOUR)).and_then(|()| symlink(&file, &link)).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(with_paths("to-ssa -o", &[&link, &link]).succeeded(), "");
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        meetpoint(&format!("to-ssa {TOUR}")).succeeded()
    );
    assert!(link.is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
