//! The reference's own checkers must reject what is wrong.

use meetpoint::code::{DefUse, Liveness, Point};
use meetpoint::ssa::Method;
use meetpoint_reference::ssa::{Program, check, definitions};

use crate::inputs::{parse, programs};

const DIAMOND: &str = "b0(v0): branch b1 b2\nb1: store s0 v0; jump b2\nb2: v1 = load s0; return v1";

#[test]
fn wrong_answers_are_rejected() {
    let program = parse(DIAMOND);
    let (liveness, def_use) = (Liveness::new(&program), DefUse::new(&program));
    let is_spared = |value, point| (value, point) != (0, Point::Start(1));
    let failure = check::liveness(&program, |v, at| liveness.is_live(v, at) && is_spared(v, at));
    assert!(failure.unwrap_err().to_string().starts_with("v0 is live at Start(1)"));
    check::availability(&program, |v, at| def_use.is_available(v, at) && is_spared(v, at))
        .unwrap_err();
    check::phi_placement(&program, 0, Method::Pruned, [2]).unwrap();
    check::phi_placement(&program, 0, Method::Pruned, [1, 2]).unwrap_err();
    check::ssa_form(&parse("b0: v0 = op v0; return")).unwrap_err();
}

#[test]
fn a_silent_zero_is_a_refinement_but_not_the_same_behaviour() {
    let with = |input| {
        parse(&format!(
            "b0(v0): branch b1 b2\nb1: jump b2\nb2: v1 = phi b0:{input} b1:v0; return v1"
        ))
    };
    check::same_behavior(&parse(DIAMOND), &with("undef")).unwrap();
    check::same_behavior(&parse(DIAMOND), &with("0")).unwrap_err();
    check::refinement(&parse(DIAMOND), &with("0")).unwrap();
    check::refinement(&with("0"), &parse(DIAMOND)).unwrap_err();
}

#[test]
fn a_broken_swap_and_a_removed_endless_loop_are_caught() {
    let swap = parse("b0(v0 v1): print v0; jump b0(v1 v0)");
    let broken = parse("b0(v0 v1): print v0; v0 = copy v1; v1 = copy v0; jump b0");
    check::same_behavior(&swap, &broken).unwrap_err();
    check::same_behavior(&parse("b0: jump b0"), &parse("b0: return")).unwrap_err();
}

#[test]
fn a_cycle_of_phis_with_one_outside_input_is_redundant() {
    let cycle = |other| {
        let text =
            format!("b0(v0): branch b1(v0) b2({other})\nb1(v1): jump b2(v1)\nb2(v2): jump b1(v2)");
        definitions::redundant_joins(&parse(&text))
    };
    assert_eq!((cycle("v0"), cycle("1")), (vec![1, 2], vec![]));
}

#[test]
fn programs_survive_their_text_form_and_bad_text_is_refused() {
    for program in
        programs(Program::in_ssa_form, 8, 200).chain(programs(Program::with_slots, 8, 200))
    {
        assert_eq!(parse(&program.to_string()).to_string(), program.to_string());
    }
    let error = |text: &str| text.parse::<Program>().unwrap_err().to_string();
    assert_eq!(error("b0: jump b1"), "line 1: expected a block of the program, found `b1`");
    assert_eq!(error("\nb0: frob"), "line 2: expected an opcode, found `frob`");
    assert_eq!(error("b0(v0: return"), "line 1: expected a closing parenthesis, found `b0(v0`");
}
