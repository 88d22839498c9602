//! What `sroa` does to LLVM IR, and what it must leave.

use meetpoint_tests::tools;

use crate::against_llvm::complaints;
use crate::{repeat, rewritten};

const DECLARATIONS: &str = "declare void @mark(ptr)
    declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
    declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)";

/// A function with the slots `%s` and `%t` of `size` bytes, in which `%s1` is one byte into `%s`, and so on.
/// `copy A B N`, `move A B N` and `fill A BYTE N` are short for calls, and semicolons part the lines.
fn function(layout: &str, size: usize, body: &str) -> String {
    let line = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        [kind @ ("copy" | "move"), to, from, length] => {
            let name = if kind == "copy" { "memcpy" } else { "memmove" };
            format!(
                "call void @llvm.{name}.p0.p0.i64(ptr {to}, ptr {from}, i64 {length}, i1 false)\n"
            )
        }
        ["fill", to, byte, length] => {
            format!("call void @llvm.memset.p0.i64(ptr {to}, i8 {byte}, i64 {length}, i1 false)\n")
        }
        _ => format!("{line}\n"),
    };
    let step = |(slot, by)| format!("%{slot}{by} = getelementptr i8, ptr %{slot}, i64 {by}\n");
    let steps = String::from_iter(
        ["s", "t"].into_iter().flat_map(|it| [1, 2, 4, 8].map(|by| step((it, by)))),
    );
    format!(
        "target datalayout = \"{layout}\"\n{DECLARATIONS}\ndefine i32 @f(ptr %p, i64 %i) {{
         %s = alloca [{size} x i8]\n%t = alloca [{size} x i8]\n{steps}{}}}\n",
        String::from_iter(body.split(';').map(line))
    )
}

#[test]
fn bytes_come_back_in_the_order_of_the_target() {
    for (body, little, big) in [
        ("store i32 16909060, ptr %s; %b = load i8, ptr %s1; %v = zext i8 %b to i32", 3, 2),
        ("store i16 1, ptr %s; store i16 2, ptr %s2; %v = load i32, ptr %s", 0x20001, 0x10002),
        ("fill %s 1 16; store i8 2, ptr %s4; %v = load i32, ptr %s4", 0x1010102, 0x2010101),
        ("store float 1.0, ptr %s8; copy %t %s 16; %v = load i32, ptr %t8", 0x3f800000, 0x3f800000),
        ("store i64 258, ptr %s; copy %t2 %s 8; fill %t 0 2; %v = load i32, ptr %t", 0x1020000, 0),
        // The ends overlap, and each byte must be read before it is overwritten.
        ("store i32 16909060, ptr %s; move %s1 %s 3; %v = load i32, ptr %s", 0x2030404, 0x1010203),
    ] {
        for (layout, expected) in [("e", little), ("E", big)] {
            let text = function(layout, 16, &format!("{body}; ret i32 %v"));
            let text = rewritten("sroa,simplify", &text).unwrap();
            assert!(text.contains(&format!("ret i32 {expected}\n")), "{layout} {body}: {text}");
            assert!(!text.contains("alloca"), "{text}");
        }
    }
}

#[test]
fn a_slot_stays_if_its_bytes_cannot_be_followed() {
    for (size, body, stays) in [
        (16, "store i32 1, ptr %s4", false),
        (16, "call void @mark(ptr %s4)", true),
        (16, "store ptr %s4, ptr %p", true),
        (16, "store ptr %s4, ptr %t; %a = load ptr, ptr %t; store i8 1, ptr %a", false),
        (16, "%a = getelementptr i8, ptr %s, i64 %i; store i8 1, ptr %a", true),
        (16, "store volatile i32 1, ptr %s4", true),
        (16, "store i128 1, ptr %s4", true),
        // A copy of an `i1` would lose the other bits of its byte.
        (16, "store i1 true, ptr %s; copy %p %s 1", true),
        (32, "copy %s %p 32; call void @mark(ptr null); copy %p %s 32", false),
        (33, "copy %s %p 33; call void @mark(ptr null); copy %p %s 33", true),
    ] {
        let text = rewritten("sroa", &function("e", size, &format!("{body}; ret i32 0"))).unwrap();
        assert_eq!(text.contains("%s = alloca"), stays, "{body}: {text}");
    }
}

#[test]
fn a_pointer_stays_a_pointer_through_copies() {
    let body = "store ptr %p, ptr %s8; copy %t %s 16; %a = load ptr, ptr %t8; %v = load i32, ptr %a; ret i32 %v";
    let text = rewritten("sroa,simplify", &function("e", 16, body)).unwrap();
    assert!(text.contains("load i32, ptr %p") && !text.contains("ptrtoint"), "{text}");
}

/// Random stores, copies and fills of two slots and a global, all of whose bytes are then printed.
fn random_accesses(count: usize, types: &[&str]) -> String {
    let mut state = 1u64;
    let mut draw = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let places = ["%s", "%s1", "%s2", "%s4", "%s8", "%t", "%t1", "%t2", "%t4", "%t8", "%p"];
    let (mut text, mut calls) = (String::new(), String::new());
    for number in 0..count {
        let mut body = format!("copy %s %p 16; fill %t {} 16", draw(128));
        for step in 0..6 {
            let ([to, from], ty) =
                ([0; 2].map(|_| places[draw(places.len())]), types[draw(types.len())]);
            body += &match draw(4) {
                0 => format!("; move {to} {from} {}", draw(9)),
                1 => format!("; fill {to} {} {}", draw(128), draw(9)),
                _ => format!(
                    "; %v{step} = load {ty}, ptr {from}, align 1; store {ty} %v{step}, ptr {to}, align 1"
                ),
            };
        }
        let whole = function(
            "e",
            16,
            &format!(
                "{body}; call void @mark(ptr %p); copy %p %s 16; call void @mark(ptr %p); copy %p %t 16; call void @mark(ptr %p); ret i32 0"
            ),
        );
        text += &whole[whole.find("define").unwrap()..].replace("@f", &format!("@f{number}"));
        calls += &format!(
            "store i128 21345817372864405881847059188222722561, ptr %m\ncall i32 @f{number}(ptr %m, i64 0)\n"
        );
    }
    text += &DECLARATIONS.replace("declare void @mark(ptr)", "declare i32 @printf(ptr, ...)");
    text += &format!(
        "\n@format = constant [9 x i8] c\"%lx %lx\\0A\\00\"
         define void @mark(ptr %p) {{\n%q = getelementptr i8, ptr %p, i64 8\n%a = load i64, ptr %p\n%b = load i64, ptr %q
         call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b)\nret void\n}}
         define i32 @main() {{\n%m = alloca i128\n{calls}ret i32 0\n}}\n"
    );
    text.replace("define i32 @f", "define internal i32 @f")
}

const TYPES: [&str; 8] = ["i8", "i16", "i24", "i32", "i64", "float", "double", "ptr"];
const LISTS: [&str; 3] = ["sroa,simplify", "dse", "optimize"];

#[test]
#[ignore = "needs LLVM 22"]
fn random_accesses_give_the_same_bytes() {
    let (text, run) = (random_accesses(200, &TYPES), |it: &str| tools::run("lli-22", &["-O0"], it));
    assert_eq!(rewritten("sroa", &text).unwrap().matches("alloca").count(), 1);
    let expected = run(&text);
    for list in LISTS {
        assert_eq!(run(&rewritten(list, &text).unwrap()), expected, "{list}");
    }
}

/// `text` with loads and stores for its copies and fills of up to 16 bytes, which LLVM folds better.
fn with_integers_for_copies(text: &str) -> String {
    let cases = repeat(16, |i| format!("i64 {}, label %b{i}\n", i + 1));
    let blocks = repeat(16, |i| {
        let ty = format!("i{}", 8 * (i + 1));
        format!(
            "b{i}: %v{i} = load {ty}, ptr %from, align 1 store {ty} %v{i}, ptr %to, align 1 ret void\n"
        )
    });
    let text = text.replace("call void @llvm.memcpy.p0.p0.i64", "call void @move");
    let text = text.replace("call void @llvm.memmove.p0.p0.i64", "call void @move");
    text.replace("call void @llvm.memset.p0.i64", "call void @fill")
        + &format!(
            "define internal void @move(ptr %to, ptr %from, i64 %n, i1 %v) alwaysinline {{
               switch i64 %n, label %none [{cases}] {blocks} none: ret void }}
             define internal void @fill(ptr %to, i8 %byte, i64 %n, i1 %v) alwaysinline {{
               %s = alloca i128 %wide = zext i8 %byte to i128 %all = mul i128 %wide, {}
               store i128 %all, ptr %s call void @move(ptr %to, ptr %s, i64 %n, i1 %v) ret void }}",
            u128::MAX / 255
        )
}

/// Such code cannot run here, but LLVM folds it to the numbers that it would print.
#[test]
#[ignore = "needs LLVM 22"]
fn random_accesses_give_the_same_bytes_on_a_big_endian_target() {
    let printed = |text: &str| {
        let text = with_integers_for_copies(text);
        let passes = "-passes=default<O1>,function(scalarizer<load-store>,sroa),default<O1>";
        let folded = tools::run("opt-22", &["-S", passes, "-inline-threshold=10000"], &text);
        let main = folded.split_once("@main(").unwrap().1;
        let arguments = main.lines().filter_map(|line| line.split_once("@format, "));
        Vec::from_iter(arguments.map(|it| it.1.split(')').next().unwrap().to_owned()))
    };
    // LLVM does not fold a mix of integers with other types.
    let little = random_accesses(100, &TYPES[..5]);
    let big = format!("target datalayout = \"E\"\n{little}");
    let expected = printed(&big);
    assert!(expected.len() == 300 && !expected.concat().contains('%'), "{expected:?}");
    assert_ne!(printed(&little), expected);
    for list in LISTS {
        let after = rewritten(list, &big).unwrap();
        assert!(after != big && printed(&after) == expected, "{list}");
    }
}

#[test]
fn a_slot_is_split_into_up_to_64_pieces() {
    for (count, stays) in [(64, false), (65, true)] {
        let store =
            |i| format!("%a{i} = getelementptr i32, ptr %s, i64 {i}; store i32 0, ptr %a{i};");
        let body = repeat(count, store) + "copy %p %s 4; ret i32 0";
        let text = rewritten("sroa", &function("e", 4 * count, &body)).unwrap();
        assert_eq!(text.contains("alloca"), stays, "{count}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_variable_that_is_split_is_described_in_fragments() {
    let source = "struct pair { int low; short high; }; int get(void);
        int f(int n) { struct pair p = {get(), 2}, q = p;
          while (n--) { q.low += p.high; if (get()) p = q; } return p.low + q.high; }";
    let options = "-xc -g -O2 -Xclang -disable-llvm-passes -S -emit-llvm -o - -".split(' ');
    let text = tools::run("clang-22", &Vec::from_iter(options), source);
    for list in ["sroa", "optimize"] {
        let after = rewritten(list, &text).unwrap();
        assert_eq!(complaints(&after), "");
        let has = |fragment| {
            let fragment = format!("DW_OP_LLVM_fragment, {fragment})");
            after.lines().any(|line| line.contains("#dbg_value(") && line.contains(&fragment))
        };
        assert!(has("0, 32") && has("32, 16") && !after.contains("alloca"), "{after}");
    }
}
