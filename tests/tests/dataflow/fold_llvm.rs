//! Folding LLVM IR, against stated answers and against LLVM's own folder.

use meetpoint::code::Analyses;
use meetpoint::meaning::Constant;
use meetpoint_llvm::{Function, Module, Value};
use meetpoint_passes::Constants;
use meetpoint_tests::tools;

use crate::roll;

/// The constant of each value that is named `%r`, or `varying`.
fn results(text: &str) -> Vec<String> {
    let module = Module::parse(text).unwrap();
    let result = |function: Function<'_>| {
        let value = function.values().find(|&value: &Value| function.value_name(value) == "%r");
        match Constants::new(&Analyses::new(&function)).get(value.unwrap()) {
            Some(Constant::Int(bit)) if bit.width() == 1 => (!bit.is_zero()).to_string(),
            Some(constant) => constant.to_string(),
            None => "varying".into(),
        }
    };
    module.functions().map(|function| result(function.parse().unwrap())).collect()
}

const CASES: &str = "
    add i8 127, 1 => -128
    add nsw i8 127, 1 => poison
    add nuw i8 255, 1 => poison
    add i1 true, true => false
    add i8 u0xFF, zeroinitializer => -1
    sub nuw i8 1, 2 => poison
    mul nsw i1 true, true => poison
    mul i200 1267650600228229401496703205376, 4 => 5070602400912917605986812821504
    shl nsw i8 64, 1 => poison
    shl nuw i8 64, 1 => -128
    shl i8 1, 8 => poison
    shl i8 1, undef => varying
    lshr exact i8 3, 1 => poison
    lshr i8 -1, 1 => 127
    sdiv i8 -7, 2 => -3
    srem i8 -7, 2 => -1
    sdiv i8 -128, -1 => varying
    srem i8 -128, -1 => varying
    udiv i8 1, 0 => varying
    udiv i8 1, poison => varying
    udiv i8 poison, %x => varying
    udiv i8 poison, 2 => poison
    udiv exact i8 7, 2 => poison
    or disjoint i8 3, 1 => poison
    or i8 %x, -1 => -1
    and i8 %x, 0 => 0
    mul i8 0, undef => 0
    add i8 %x, poison => poison
    add i8 undef, 1 => undef
    and i8 undef, 1 => varying
    mul i8 undef, 2 => varying
    icmp ult i8 undef, 0 => varying
    icmp ult i8 1, -1 => true
    icmp samesign ult i8 1, -1 => poison
    zext i8 -1 to i16 => 255
    zext nneg i8 -1 to i16 => poison
    zext i8 undef to i16 => varying
    sext i1 true to i16 => -1
    trunc nuw i16 256 to i8 => poison
    trunc nsw i16 -128 to i8 => -128
    trunc i16 undef to i8 => undef
    bitcast i32 1065353216 to float => 1.0
    select i1 true, i8 3, i8 poison => 3
    select i1 %c, i8 3, i8 undef => 3
    select i1 %c, i8 poison, i8 undef => undef
    select i1 %c, i8 undef, i8 %x => varying
    select i1 undef, i8 1, i8 2 => varying
    select i1 poison, i8 1, i8 %x => poison
    freeze i8 3 => 3
    freeze i8 undef => varying
    freeze i8 poison => varying
    add <2 x i8> zeroinitializer, zeroinitializer => varying
    add i256 -1, 3 => 2
    add i257 -1, 3 => varying
    add i8388608 -1, 3 => varying
    shl i8388608 1, 8388607 => varying
    lshr i8388608 -1, 1 => varying";

#[test]
fn instructions_fold_as_the_language_reference_says() {
    for (inst, expected) in CASES.trim().lines().map(|line| line.split_once(" => ").unwrap()) {
        let text = format!("define void @f(i8 %x, i1 %c) {{\n %r = {inst}\n ret void\n}}");
        assert_eq!(results(&text), [expected], "{inst}");
    }
}

#[test]
fn branches_take_one_edge_unless_they_are_undefined() {
    for (branch, expected) in [
        ("br i1 true, label %a, label %b", "1"),
        ("br i1 0, label %a, label %b", "2"),
        ("br i1 undef, label %a, label %b", "varying"),
        ("br i1 poison, label %a, label %b", "varying"),
        ("switch i8 255, label %a [i8 0, label %a  i8 -1, label %b]", "2"),
        ("switch i8 3, label %a [i8 0, label %b]", "1"),
        ("switch i8 -1, label %a [i8 s0xFF, label %b]", "varying"),
    ] {
        let text = format!(
            "define i8 @f() {{\n {branch}\n a: br label %c\n b: br label %c
             c: %r = phi i8 [1, %a], [2, %b]\n ret i8 %r\n}}"
        );
        assert_eq!(results(&text), [expected], "{branch}");
    }
}

/// An instruction on numbers at the edges of its type, with the type of its result.
fn random_instruction(seed: usize) -> (String, u32) {
    let pick = |salt: u8, choices: &'static str| {
        let choices = Vec::from_iter(choices.split(','));
        choices[roll((seed, salt), choices.len())]
    };
    let width = [1, 2, 3, 8, 32, 63, 64, 65, 128, 200][roll(seed, 10)];
    let number = |salt: u8| match roll((seed, salt), 6) {
        0 => format!("u0x{}{}", 1 << ((width - 1) % 4), "0".repeat((width as usize - 1) / 4)),
        1 if width > 3 => (width - 1).to_string(),
        2 if width > 64 => pick(salt + 1, "18446744073709551615,-9223372036854775809").into(),
        _ if width > 3 => pick(salt + 1, "0,1,-1,2,-2,3,6,-7,64,127,-128").into(),
        _ if width > 1 => pick(salt + 1, "0,1,-1,-2").into(),
        _ => pick(salt + 1, "true,false").into(),
    };
    let (a, b, wrap) = (number(10), number(20), pick(1, ",nuw,nsw,nuw nsw"));
    let opcode = match roll((seed, 2), 10) {
        0..3 => format!("{} {wrap}", pick(3, "add,sub,mul,shl")),
        3..5 => format!("{} {}", pick(3, "udiv,sdiv,lshr,ashr"), pick(4, ",exact")),
        5 | 6 => pick(3, "urem,srem,and,or,xor,or disjoint").into(),
        7 => {
            let predicate = pick(3, "eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge");
            return (format!("icmp {predicate} i{width} {a}, {b}"), 1);
        }
        8 if width > 1 => return (format!("trunc i{width} {a} to i{}", width / 2), width / 2),
        _ => return (format!("{} i{width} {a} to i256", pick(3, "zext,sext")), 256),
    };
    (format!("{opcode} i{width} {a}, {b}"), width)
}

/// Whether `inst` breaks a promise, as code that LLVM can fold. Its folder ignores the flags.
fn is_broken(inst: &str, width: u32) -> String {
    let (words, wide) = (Vec::from_iter(inst.split([' ', ',']).filter(|it| !it.is_empty())), 512);
    let [opcode, ref flags @ .., ty, a, b] = words[..] else { unreachable!() };
    let mut code = String::from("%p0 = or i1 false, false\n");
    let flags = Vec::from_iter(
        flags.iter().filter(|_| !["icmp", "trunc", "zext", "sext"].contains(&opcode)),
    );
    for (n, &&flag) in flags.iter().enumerate() {
        let extend = if flag == "nuw" { "zext" } else { "sext" };
        code += &match (flag, opcode) {
            ("disjoint", _) => {
                format!("%x{n} = and {ty} {a}, {b}\n %b{n} = icmp ne {ty} %x{n}, 0\n")
            }
            ("exact", _) => {
                let undo = if opcode.ends_with("div") { "mul" } else { "shl" };
                format!("%x{n} = {undo} {ty} %r, {b}\n %b{n} = icmp ne {ty} %x{n}, {a}\n")
            }
            _ => format!(
                "%x{n} = {extend} {ty} {a} to i{wide}
                 %y{n} = {} {ty} {b} to i{wide}
                 %z{n} = {opcode} i{wide} %x{n}, %y{n}
                 %w{n} = {extend} i{width} %r to i{wide}
                 %b{n} = icmp ne i{wide} %z{n}, %w{n}\n",
                if opcode == "shl" { "zext" } else { extend }
            ),
        };
        code += &format!("%p{} = or i1 %p{n}, %b{n}\n", n + 1);
    }
    code + &format!("%broken = or i1 %p{}, false", flags.len())
}

#[test]
#[ignore = "needs opt-22"]
fn arithmetic_agrees_with_llvm() {
    let insts = Vec::from_iter((0..4000).map(random_instruction));
    let function = |(index, (inst, width)): (usize, &(String, u32))| {
        let broken = is_broken(inst, *width);
        format!(
            "define i{width} @f{index}() {{\n %r = {inst}\n {broken}
             %s = select i1 %broken, i{width} poison, i{width} %r\n ret i{width} %s\n}}\n"
        )
    };
    let text: String = insts.iter().enumerate().map(function).collect();
    let folded = tools::run("opt-22", &["-S", "-passes=instsimplify"], &text);
    let theirs = folded.lines().filter_map(|line| line.strip_prefix("  ret ")?.split(' ').nth(1));
    assert_eq!(theirs.clone().count(), insts.len());
    for ((ours, theirs), (inst, width)) in results(&text).iter().zip(theirs).zip(&insts) {
        let may_differ = match ours.as_str() {
            // LLVM folds a division that is undefined behaviour, and mostly to poison.
            "varying" if *width == 1 && ["sdiv", "srem"].contains(&&inst[..4]) => continue,
            "varying" => inst.contains("div") || inst.contains("rem"),
            // An operand of all ones settles the result, which is one thing that poison may become.
            "-1" | "true" => inst.starts_with("or disjoint"),
            _ => false,
        };
        assert!(ours == theirs || may_differ && theirs == "poison", "{inst}: {ours}, not {theirs}");
    }
}
