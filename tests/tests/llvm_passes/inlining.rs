//! What `inline` does to LLVM IR, and what it must leave.

use meetpoint_llvm::Module;
use meetpoint_passes::{Pass, Pipeline};
use meetpoint_tests::tools;

use crate::{repeat, rewritten};

/// `lines`, which have semicolons between them, after `inline`.
fn inlined(lines: &str) -> String {
    rewritten("inline", &(lines.replace("; ", "\n") + "\n")).unwrap()
}

/// A module in which `@f` makes `call`, of a `@g` with this `head` and `body`.
fn pair(head: &str, body: &str, caller: &str, call: &str) -> String {
    inlined(&format!(
        "declare void @mark(ptr); define {head} {{; {body}; }}
         define void @f(ptr %p) {caller} {{; {call}; ret void; }}"
    ))
}

const MARKS: &str = "call void @mark(ptr %p); ret void";
const CALL: &str = "call void @g(ptr %p)";

#[test]
fn linkage_decides_what_is_inlined_and_what_goes() {
    for (linkage, is_inlined, stays) in [
        ("internal", true, false),
        ("private", true, false),
        ("", true, true),
        ("linkonce_odr", true, true),
        ("weak_odr", true, true),
        ("available_externally", true, true),
        ("weak", false, true),
        ("linkonce", false, true),
    ] {
        let text = pair(&format!("{linkage} void @g(ptr %p)"), MARKS, "", CALL);
        assert_eq!([!text.contains(CALL), text.contains("@g(")], [is_inlined, stays], "{linkage}");
    }
}

#[test]
fn only_an_exact_body_gives_a_summary() {
    for (linkage, goes) in [("internal", true), ("", true), ("weak_odr", false), ("weak", false)] {
        let head = format!("{linkage} void @g(ptr %p) noinline");
        let text = rewritten("dce", &pair(&head, "ret void", "", CALL)).unwrap();
        assert!(text.contains(CALL), "a summary is not written into the text");
        let text = rewritten("inline,dce", &text).unwrap();
        assert_eq!(!text.contains(CALL), goes, "{linkage}");
    }
}

#[test]
fn a_load_is_forwarded_past_a_callee_that_cannot_write_it() {
    for (written, loads) in [("%p", 0), ("@global", 0), ("%q", 1)] {
        let text = format!(
            "@global = global i32 0
             define void @g(ptr %p, ptr %q) noinline {{\n store i32 1, ptr {written}\n ret void\n }}
             define i32 @f(ptr %p) {{\n %s = alloca i32\n store i32 7, ptr %s
             call void @g(ptr %p, ptr %s)\n %v = load i32, ptr %s\n ret i32 %v\n }}\n"
        );
        assert_eq!(rewritten("inline,gvn", &text).unwrap().matches("load").count(), loads);
    }
}

#[test]
fn attributes_are_heeded() {
    for (callee, caller, call, is_inlined) in [
        ("", "", "", true),
        ("noinline", "", "", false),
        ("", "", " noinline", false),
        ("\"target-features\"=\"+avx2\"", "", "", false),
        ("\"target-features\"=\"+avx2\"", "\"target-features\"=\"+avx2\"", "", true),
        ("sanitize_address", "", "", false),
        ("", "mustprogress", "", false),
        ("mustprogress", "", "", true),
        ("returns_twice", "", "", false),
        ("", "noinline optnone", "", false),
        ("", "", " [ \"deopt\"() ]", false),
    ] {
        let text =
            pair(&format!("void @g(ptr %p) {callee}"), MARKS, caller, &format!("{CALL}{call}"));
        assert_eq!(!text.contains(CALL), is_inlined, "{callee} into {caller} by {call}");
    }
}

#[test]
fn a_large_callee_is_inlined_if_it_insists_or_has_one_call() {
    let body = "call void @mark(ptr %p); ".repeat(200) + "ret void";
    for (head, calls, is_inlined) in [
        ("void @g(ptr %p)", 1, false),
        ("void @g(ptr %p) alwaysinline", 2, true),
        ("internal void @g(ptr %p)", 1, true),
        ("internal void @g(ptr %p)", 2, false),
    ] {
        let text = pair(head, &body, "", &vec![CALL; calls].join("; "));
        assert_eq!(!text.contains(CALL), is_inlined, "{head}, {calls} times");
    }
}

/// A body that costs `cost`, and has one line more.
fn costing(cost: usize) -> String {
    "store volatile i8 0, ptr %p; ".repeat(cost) + "ret void"
}

/// Passing the argument costs one, which inlining saves.
#[test]
fn each_kind_of_call_has_its_most_cost() {
    let in_loop = format!("br label %lap; lap: {CALL}; br label %lap; dead:");
    let cold = format!("{CALL}; unreachable; dead:");
    for (linkage, hint, call, most) in [
        ("", "", &cold[..], 5),
        ("", "", CALL, 50),
        ("", "inlinehint", CALL, 80),
        ("", "", &in_loop, 100),
        ("", "inlinehint", &in_loop, 160),
        ("internal", "", CALL, 3000),
    ] {
        let head = format!("{linkage} void @g(ptr %p) {hint}");
        let stays = |cost| pair(&head, &costing(cost), "", call).contains(CALL);
        assert_eq!([most + 1, most + 2].map(stays), [false, true], "{head}: {call}");
    }
}

#[test]
fn a_use_of_a_constant_argument_adds_three_up_to_twice_the_limit() {
    for (uses, most) in [(10, 50 + 2 + 30), (32, 50 + 2 + 96), (40, 150)] {
        let stays = |cost| {
            let body = "store volatile i8 %n, ptr %p; ".repeat(uses) + &costing(cost - uses);
            pair("void @g(ptr %p, i8 %n)", &body, "", "call void @g(ptr %p, i8 1)")
                .contains("call void @g")
        };
        assert_eq!([most, most + 1].map(stays), [false, true], "{uses} uses");
    }
}

#[test]
fn a_callee_brings_up_to_64_kib_of_slots_or_one_to_a_recursive_caller() {
    for (rest, most) in [("", 65_536), ("; call void @f(ptr %p); call void @mark(ptr %p)", 1024)] {
        let stays = |size| {
            let body = format!("%s = alloca [{size} x i8]; call void @mark(ptr %s); ret void");
            pair("void @g(ptr %p)", &body, "", &format!("{CALL}{rest}")).contains(CALL)
        };
        assert_eq!([most, most + 1].map(stays), [false, true], "{most}");
    }
}

#[test]
fn a_caller_grows_to_30_000_lines() {
    // The call and the return are two lines, and the callee has ten.
    let stays = |lines: usize| {
        let call = "store volatile i8 0, ptr %p; ".repeat(lines - 12) + CALL;
        pair("void @g(ptr %p)", &costing(9), "", &call).contains(CALL)
    };
    assert_eq!([30_000, 30_001].map(stays), [false, true]);
}

#[test]
fn a_module_grows_to_three_times_its_lines_and_100_000_more() {
    // With 102 calls it has 1,103 lines, so there is room for 102,206 more, and each call takes 1,000.
    for (calls, left) in [(102, 0), (103, 1)] {
        let text =
            pair("void @g(ptr %p) alwaysinline", &costing(999), "", &vec![CALL; calls].join("; "));
        assert_eq!(text.matches(CALL).count(), left, "{calls}");
    }
}

#[test]
fn a_function_that_anything_names_stays() {
    for (global, call) in [
        ("@table = global ptr @g", ""),
        ("@other = alias void (ptr), ptr @g", ""),
        ("!0 = !{ptr @g}", ""),
        ("", "call void @mark(ptr @g); "),
        ("", "store { ptr } { ptr @g }, ptr %p; "),
        ("", "store i64 ptrtoint (ptr @g to i64), ptr %p; "),
    ] {
        let text = inlined(&format!(
            "{global}; declare void @mark(ptr); define internal void @g(ptr %p) {{; {MARKS}; }}
             define void @f(ptr %p) {{; {call}{CALL}; ret void; }}"
        ));
        assert!(text.contains("internal void @g(") && !text.contains(CALL), "{text}");
    }
}

#[test]
fn slots_go_to_the_entry_and_a_growing_stack_is_restored() {
    let call = "br label %loop; loop: call void @g(ptr %p); br label %loop; dead:";
    let body = |count| {
        format!(
            "%n = load i32, ptr %p; %s = alloca i8, i32 {count}; tail call void @mark(ptr %s); ret void"
        )
    };
    let fixed = pair("internal void @g(ptr %p)", &body("4"), "", call);
    assert!(fixed.find("alloca").unwrap() < fixed.find("loop:").unwrap(), "{fixed}");
    assert!(!fixed.contains("tail") && !fixed.contains("stacksave"), "{fixed}");
    let growing = pair("internal void @g(ptr %p)", &body("%n"), "", call);
    let order = ["loop:", "@llvm.stacksave", "alloca", "@llvm.stackrestore"];
    assert!(order.map(|mark| growing.find(mark).unwrap()).is_sorted(), "{growing}");
}

#[test]
fn a_call_that_ends_its_own_function_becomes_a_jump() {
    let gcd = |head: &str, start: &str, call: &str| {
        let text = inlined(&format!(
            "declare void @mark(ptr); define {head} {{; entry: {start}; %zero = icmp eq i32 %b, 0
             br i1 %zero, label %end, label %more
             more: %rest = urem i32 %a, %b; {call}; br label %end
             end: %result = phi i32 [%a, %entry], [%r, %more]; ret i32 %result; }}"
        ));
        !text.contains("call i32 @gcd")
    };
    let (head, call) =
        ("i32 @gcd(i32 %a, i32 %b, ptr %p)", "%r = call i32 @gcd(i32 %b, i32 %rest, ptr %p)");
    assert!(gcd(head, "", call));
    for (head, start, call) in [
        (&*format!("weak {head}"), "", call),
        (&format!("{head} noinline"), "", call),
        (head, "", &format!("{call} noinline")),
        (head, "", &format!("{call} convergent")),
        (head, "", &format!("{call}; call void @mark(ptr %p)")),
        (head, "", &format!("{}; %r = add i32 %s, 1", call.replace("%r =", "%s ="))),
        (head, "%s = alloca i32; call void @mark(ptr %s)", &call.replace("%p", "%s")),
        (head, "%s = alloca i32, i32 %a; call void @mark(ptr %s)", call),
        (
            &head.replace("ptr", "ptr byval(i32)"),
            "store i32 0, ptr %p",
            &call.replace("ptr", "ptr byval(i32)"),
        ),
    ] {
        assert!(!gcd(head, start, call), "{head} {start} {call}");
    }
}

#[test]
fn a_call_is_not_the_only_one_if_its_caller_insists_on_being_copied() {
    for attribute in ["alwaysinline", "noinline"] {
        let text = inlined(&format!(
            "define internal void @large(ptr %p) {{; {} ret void; }}
             define internal void @g(ptr %p) {attribute} {{; call void @large(ptr %p); ret void; }}
             define void @f(ptr %p) {{; {CALL}; {CALL}; ret void; }}",
            "store volatile i8 0, ptr %p; ".repeat(200)
        ));
        assert_eq!(text.matches("store").count(), 200);
        assert_eq!(text.contains("@large"), attribute == "alwaysinline");
    }
}

/// As an integer, the pointer would forget its object.
#[test]
fn bytes_that_a_callee_only_copies_keep_the_type_that_its_caller_gives_them() {
    let copy = |to, from| {
        format!("call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {from}, i64 8, i1 false)")
    };
    let text = inlined(&format!(
        "define internal void @via(ptr %to, ptr %from) {{; %s = alloca [8 x i8]; {}; {}; ret void; }}
         define ptr @f(ptr %p) {{; %a = alloca ptr; %b = alloca ptr; store ptr %p, ptr %a
         call void @via(ptr %b, ptr %a); %q = load ptr, ptr %b; ret ptr %q; }}",
        copy("%s", "%from"),
        copy("%to", "%s")
    ));
    assert!(text.contains("ret ptr %p"), "{text}");
}

/// Functions that each call the next `calls` times.
fn chain(length: usize, calls: usize, attributes: &str) -> String {
    let link = |n: usize| {
        let calls = format!("call void @f{}()\n", n + 1).repeat(calls);
        let linkage = if n > 0 { "internal" } else { "" };
        format!(
            "define {linkage} void @f{n}() {attributes} {{\ncall void @mark()\n{calls}ret void\n}}\n"
        )
    };
    String::from_iter((0..length).map(link))
        + &format!("declare void @f{length}()\ndeclare void @mark()\n")
}

#[test]
fn chains_end_at_a_bounded_size() {
    for (length, calls, attributes, most_calls) in
        [(60, 2, "", 1000), (60, 2, "alwaysinline", 110_000), (5000, 1, "", 5500)]
    {
        let text = rewritten("inline", &chain(length, calls, attributes)).unwrap();
        assert!(text.matches("call void").count() <= most_calls, "{length} {attributes}");
        assert!(text.matches("define").count() < length);
    }
}

/// The loop is unrolled and folded away, and its note must not then double with each function.
#[test]
fn the_notes_of_loops_that_are_gone_do_not_pile_up() {
    let callers = repeat(40, |i| {
        format!(
            "define void @f{}() {{\ncall void @f{i}()\ncall void @f{i}()\nret void\n}}\n",
            i + 1
        )
    });
    let text = format!(
        "define void @f0() {{
         entry: br label %lap
         lap: %i = phi i8 [0, %entry], [%next, %lap]
         %next = add i8 %i, 1
         %more = icmp ult i8 %next, 3
         br i1 %more, label %lap, label %end, !llvm.loop !0
         end: ret void
         }}\n{callers}!0 = distinct !{{!0}}"
    );
    assert!(!rewritten("inline", &text).unwrap().contains("call"));
}

/// Above 4 MiB each function is parsed again to be printed, and so are its callees.
#[test]
fn a_large_module_gives_what_a_small_one_does() {
    let text = chain(30, 2, "").replace("internal", "");
    let [small, large] = [0, 4 << 20].map(|size| {
        let comment = format!(";{}\n", "-".repeat(size));
        rewritten("optimize", &(comment.clone() + &text)).unwrap().replace(&comment, "")
    });
    assert!(small == large && small != text);
}

#[test]
fn code_lies_up_to_48_inlined_calls_deep() {
    for (depth, functions) in [(48, 1), (49, 2)] {
        let text = rewritten("inline", &chain(depth + 1, 1, "alwaysinline")).unwrap();
        assert_eq!(text.matches("define").count(), functions, "{depth}");
    }
}

#[test]
fn a_users_pass_on_a_module_sees_every_body_and_is_left_out_for_one_function() {
    let text = repeat(3, |i| {
        format!("define internal i32 @f{i}() {{\n%v = add i32 {i}, 10\nret i32 %v\n}}\n")
    });
    let keep_last = Pass::on_module("keep-last", |module, _| {
        let (last, others) = module.split_last_mut().unwrap();
        others.iter_mut().for_each(|member| member.body = None);
        meetpoint_passes::simplify(last.body.as_mut().unwrap());
    });
    let (module, pipeline) = (Module::parse(&text).unwrap(), Pipeline::from_iter([keep_last]));
    assert!(pipeline.needs_module());
    let events = std::sync::Mutex::new(Vec::new());
    let after = module.rewrite(|members| {
        pipeline.run_on_module_watched(members, &|event, pass, _| {
            events.lock().unwrap().push(format!("{pass} {event:?}"))
        })
    });
    let after = after.unwrap();
    assert!(after.matches("define").count() == 1 && after.contains("ret i32 12"), "{after}");
    assert_eq!(events.into_inner().unwrap(), ["0 Before", "0 After { has_changed: true }"]);
    assert_eq!(pipeline.run(&mut module.functions().next().unwrap().parse().unwrap()), Ok(false));
}

#[test]
fn a_callee_whose_type_has_a_name_gives_its_result() {
    let text = inlined(
        "%Get = type i32 (); declare i32 @get()
         define i32 @f() {; %v = call %Get @get(); %w = add i32 %v, 0; ret i32 %w; }",
    );
    assert!(text.contains("ret i32 %v"), "{text}");
}

#[test]
fn a_poison_byte_that_is_copied_does_not_spoil_its_neighbour() {
    let text = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        define void @via(ptr %to, ptr %from) {
          %s = alloca [8 x i8]
          call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 8, i1 false)
          call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 8, i1 false)
          ret void
        }
        define i8 @f() {
          %a = alloca [8 x i8]
          %b = alloca [8 x i8]
          store i64 0, ptr %a
          store i8 7, ptr %a
          %a1 = getelementptr i8, ptr %a, i64 1
          store i8 poison, ptr %a1
          call void @via(ptr %b, ptr %a)
          %v = load i8, ptr %b
          ret i8 %v
        }\n";
    let text = rewritten("optimize", text).unwrap();
    assert!(!text.contains("ret i8 poison") && !text.contains("load i64"), "{text}");
}

#[test]
fn recursion_ends() {
    let text = inlined(
        "define void @a() alwaysinline {; call void @b(); ret void; }
         define void @b() alwaysinline {; call void @a(); call void @b(); ret void; }
         define void @f() {; call void @a(); ret void; }",
    );
    assert!(text.matches("call void").count() < 20, "{text}");
}

/// What the program `ir` prints, once `linker` has made it with these `options`.
fn output(ir: &str, linker: &str, options: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let program = program.to_str().unwrap();
    tools::run(linker, &[&["-w", "-x", "ir", "-", "-o", program], options].concat(), ir);
    tools::run(program, &[], "")
}

fn check_valid(ir: &str) {
    let output = tools::try_run("opt-22", &["-passes=verify", "-disable-output"], ir);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

#[test]
#[ignore = "needs LLVM 22"]
fn cpp_that_throws_behaves_as_before_and_keeps_its_inlined_frames() {
    let source = tools::in_repository("tests/cases/inlining/throws.cpp");
    let options = "-g -O2 -Xclang -disable-llvm-passes -S -emit-llvm -o -".split(' ');
    let ir = tools::run("clang++-22", &Vec::from_iter(options.chain(source.to_str())), "");
    let optimised = rewritten("optimize", &ir).unwrap();
    check_valid(&optimised);
    assert!(ir.contains("@_ZL6middlei(") && !optimised.contains("@_ZL6middlei("));
    let expected = output(&ir, "clang++-22", &[]);
    assert!(expected.contains("caught 3") && expected.contains("left inner"), "{expected}");
    assert_eq!(output(&optimised, "clang++-22", &[]), expected);

    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("object");
    tools::run("llc-22", &["-filetype=obj", "-o", object.to_str().unwrap()], &optimised);
    let addresses = String::from_iter((0..1000).map(|address| format!("{address}\n")));
    let frames = tools::run("llvm-symbolizer-22", &["--obj", object.to_str().unwrap()], &addresses);
    let names = |trace: &str| {
        Vec::from_iter(trace.lines().step_by(2).filter_map(|it| it.split('(').next())).join(" ")
    };
    assert!(frames.split("\n\n").any(|trace| names(trace).starts_with("inner middle outer")));
}

#[test]
#[ignore = "needs LLVM 22"]
fn rust_that_panics_runs_its_destructors_as_before() {
    let source = tools::in_repository("tests/cases/inlining/panics.rs");
    let options = "--edition=2021 -g -Copt-level=2 -Cno-prepopulate-passes -Ccodegen-units=1 --emit=llvm-ir -o -";
    let ir = tools::run("rustc", &Vec::from_iter(options.split(' ').chain(source.to_str())), "");
    let optimised = rewritten("optimize", &ir).unwrap();
    check_valid(&optimised);
    assert!(2 * optimised.matches("\ndefine").count() < ir.matches("\ndefine").count());
    let folder = tools::run("rustc", &["--print", "target-libdir"], "");
    let library = tools::files_below(folder.trim().as_ref(), "so");
    let library =
        library.iter().filter_map(|it| it.to_str()).find(|it| it.contains("libstd-")).unwrap();
    let options = ["-x", "none", library, &format!("-Wl,-rpath,{}", folder.trim())];
    let expected = output(&ir, "clang-22", &options);
    assert!(expected.contains("dropped inner 3") && expected.contains("3 panicked"), "{expected}");
    assert_eq!(output(&optimised, "clang-22", &options), expected);
}
