//! The passes on memory, on accesses that overlap in part.

use cranelift_codegen::ir::Function;
use meetpoint_passes::{dse, licm, sroa};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::harness::{Sample, edited, parse, run};
use crate::passes::Pass;

/// A loop of random loads and stores, of all sizes and both byte orders, on two slots. A third of the
/// functions pass one slot to a call.
fn overlapping_accesses(seed: u64) -> Function {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut below = |bound: usize| rng.next_u32() as usize % bound;
    let orders = [&[""][..], &["little"], &["big"], &["", "little", "big"]][below(4)];
    let mut next = 20;
    let mut accesses = |count: usize| {
        String::from_iter((0..count).map(|_| {
            let (ty, size) = [("i8", 1), ("i16", 2), ("i32", 4), ("i32", 4), ("i64", 8)][below(5)];
            let [to, from] = [0; 2].map(|_| {
                let offset = below(16 / size) * size + below(8) / 7;
                let flags =
                    [orders[below(orders.len())], ["notrap", "notrap", ""][below(3)]].join(" ");
                (flags, format!("v{}+{}", 2 + below(2), offset.min(16 - size)))
            });
            let (a, b) = (next, next + 1);
            next += 2;
            match below(8) {
                0 if seed.is_multiple_of(3) => format!("v{a} = call fn0(v3, v0)\n"),
                1 => format!("istore8 {} v0, {}\n", to.0, to.1),
                _ => format!(
                    "v{a} = load.{ty} {} {}\n v{b} = bnot v{a}\n store {} v{b}, {}\n",
                    from.0, from.1, to.0, to.1
                ),
            }
        }))
    };
    let [before, always, sometimes, after] = [2, 2, 1, 2].map(&mut accesses);
    let order = orders[0];
    parse(&format!(
        "function %f(i32, i32) -> i64, i64, i64, i64 {{
            ss0 = explicit_slot 16
            ss1 = explicit_slot 16
            fn0 = %bump(i64, i32) -> i32
        block0(v0: i32, v1: i32):
            v2 = stack_addr.i64 ss0 \n v3 = stack_addr.i64 ss1
            v4 = iconst.i64 0x0123456789abcdef \n v5 = sextend.i64 v0 \n v6 = imul v4, v5
            store {order} v4, v2 \n store {order} v6, v2+8 \n store {order} v6, v3 \n store {order} v5, v3+8
            {before} jump block1(v1)
        block1(v7: i32):
            v8 = iconst.i32 1 \n v9 = band v7, v8
            {always} brif v9, block2, block3
        block2:
            {sometimes} jump block3
        block3:
            v10 = ushr v7, v8
            brif v10, block1(v10), block4
        block4:
            {after}
            v11 = load.i64 {order} v2 \n v12 = load.i64 {order} v2+8
            v13 = load.i64 {order} v3 \n v14 = load.i64 {order} v3+8
            return v11, v12, v13, v14
        }}"
    ))
}

#[test]
fn overlapping_accesses_keep_their_bytes() {
    let passes: [Pass; 3] =
        [("sroa", |code| sroa(code)), ("dse", |code| dse(code)), ("licm", |code| licm(code))];
    let mut changes = [0; 3];
    for function in (0..150).map(overlapping_accesses) {
        let inputs = [[0x1357_9bdf, 0], [-77, 0b1101]];
        let runs = inputs.map(|input| (input, run(&function, input, 1000).unwrap())).into();
        let sample = Sample { function, runs };
        for ((name, pass), changes) in passes.iter().zip(&mut changes) {
            let after = edited(&sample.function, name, |code| *changes += usize::from(pass(code)));
            sample.assert_same_results(&after, name);
        }
    }
    assert!(changes.iter().all(|&count| count >= 30), "{changes:?}");
}
