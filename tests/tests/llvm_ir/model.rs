//! Instructions, operands, types, attributes and globals.

use meetpoint_llvm::{
    Attributes, Flag, GlobalKind, Instruction, Module, Opcode, OperandKind, TypeKind,
};

use crate::SYNTAX;

fn with_instructions(check: impl FnOnce(&[Instruction<'_>])) {
    let module = Module::parse(SYNTAX).unwrap();
    let function = module.definitions().last().unwrap().parse().unwrap();
    check(&function.all_instructions().collect::<Vec<_>>());
}

fn names(attributes: Attributes<'_>) -> Vec<&str> {
    attributes.iter().map(|attribute| attribute.name).collect()
}

#[test]
fn instructions_show_their_flags_types_and_operands() {
    let expected = [
        "load {Volatile, Atomic} None Some(i32) [%p]",
        "add {Nuw, Nsw} None None [%v, <i8 -1, i8 poison>]",
        "icmp {SameSign} Some(\"ult\") None [%n, ptrtoint (ptr @text to i32)]",
        "call {Tail} None Some(i32) [@pure, %p, undef]",
        "cmpxchg {Weak} None None [%p, 1, %n]",
        "extractvalue {} None None [%pair, 0]",
        "atomicrmw {} Some(\"umax\") None [%p, %old]",
        "fence {} None None []",
        "fadd {Fast} None None [1.0e+00, 0x4000000000000000]",
        "ret {} None None [%real]",
    ];
    with_instructions(|insts| {
        for (inst, expected) in insts.iter().zip(expected) {
            let (opcode, flags, predicate) =
                (inst.opcode().keyword(), inst.flags(), inst.predicate());
            let (ty, operands) = (inst.ty(), inst.operands().collect::<Vec<_>>());
            assert_eq!(format!("{opcode} {flags:?} {predicate:?} {ty:?} {operands:?}"), expected);
        }
        assert_eq!(&SYNTAX[insts[7].span().range()], "fence release");
    });
}

#[test]
fn attributes_and_metadata_resolve() {
    with_instructions(|insts| {
        let (load, call) = (insts[0], insts[3]);
        assert_eq!(names(load.attributes()), ["syncscope", "acquire", "align"]);
        assert!(load.attachments().eq([("range", "!0"), ("noundef", "!{}")]));
        assert_eq!(
            names(call.attributes()),
            ["cold", "nounwind", "willreturn", "memory", "\"key\""]
        );
        assert_eq!(call.return_attributes().get("range").unwrap().argument, Some("i32 0, 9"));
        let argument = call.arguments().next().unwrap();
        assert_eq!(argument.attributes().get("align").unwrap().number(), Some(4));

        let callee = call.callee().unwrap().global().unwrap().signature().unwrap();
        assert!(callee.is_variadic() && callee.return_attributes().has("noundef"));
        assert_eq!(callee.attributes().get("memory").unwrap().argument, Some("argmem: read"));
        assert_eq!(names(callee.parameter(0).unwrap().attributes), ["dereferenceable"]);
    });
    assert_eq!(Module::parse(SYNTAX).unwrap().metadata("!0"), Some("!{i32 0, i32 10}"));
}

#[test]
fn constants_open_one_level_at_a_time() {
    with_instructions(|insts| {
        let elements = insts[1].operand(1).unwrap().parts().unwrap();
        assert_eq!((elements[0].integer(), elements[1].kind()), (Some(-1), OperandKind::Poison));
        let cast = insts[2].operand(1).unwrap();
        assert_eq!(cast.expression().unwrap().0, Opcode::PtrToInt);
        assert_eq!(cast.parts().unwrap()[0].global().unwrap().name(), "text");
    });
}

#[test]
fn globals_show_their_types_and_linkage() {
    let module = Module::parse(SYNTAX).unwrap();
    let (text, weak) = (module.global("@text").unwrap(), module.global("@\"weak\"").unwrap());
    assert_eq!((text.kind(), text.alignment()), (GlobalKind::Constant, Some(2)));
    assert!(text.keywords().has("private") && !text.is_declaration() && weak.is_declaration());
    assert!(module.global("%x").is_none() && module.global("@x").is_none());
    assert_eq!(module.data_layout(), Some("e-i64:64"));

    let TypeKind::Array { length: 2, element } = weak.value_type().unwrap().kind() else {
        panic!()
    };
    let TypeKind::Struct { fields, is_packed: false } = element.kind() else { panic!() };
    assert_eq!(format!("{:?}", fields[1].kind()), "Struct { fields: [i8, ptr], is_packed: true }");
}

#[test]
fn types_tell_their_outermost_level() {
    let cases = [
        ("ptr addrspace(3)", "Pointer { address_space: 3 }"),
        ("i8 addrspace(3)**", "Pointer { address_space: 0 }"),
        ("void (i8*) addrspace(2)*", "Pointer { address_space: 2 }"),
        ("<vscale x 4 x half>", "Vector { length: 4, element: half, is_scalable: true }"),
        ("x86_fp80", "Float(80)"),
        ("i129", "Integer(129)"),
        ("target(\"t\", i8)", "Other"),
    ];
    for (ty, expected) in cases {
        let text = format!("@g = external global {ty}");
        let module = Module::parse(&text).unwrap();
        let kind = module.global("@g").unwrap().value_type().unwrap().kind();
        assert_eq!(format!("{kind:?}"), expected);
    }
}

#[test]
fn an_unknown_flag_is_noticed() {
    let module = Module::parse("define i1 @f() { %v = icmp tidy eq i8 1, 2 ret i1 %v }").unwrap();
    let function = module.definitions().next().unwrap().parse().unwrap();
    assert!(function.all_instructions().next().unwrap().flags().iter().eq([Flag::Unknown]));
}
