//! Dumps with known answers, and damaged ones.

use meetpoint::code::{Code, InstKind, verify};
use meetpoint_tests::mutate;
use meetpoint_tests::questions::ask_about_code;

use crate::{EXAMPLE, outline, read};

const AWKWARD: &str = r#"a.c:3:5: warning: symbol 'f' was not declared. Should it be static?
my file.c: note: in included file:
  CHECK   a.c
f's idoms:
	.L1	<- .L0
f:
ep 0x7f10: f

.L0:
a.c:5
  **uses %arg1 (from .L0)**
	<entry-point>
	# load.32   %r2 <- 0[VOID]
	asm         "mov %1,%0
again:
	.ascii "%r1 .L9 <- "
	ret
"
		out: "=m" (%arg10) [cell], "=rm" (%r5)
		in: "r" (%arg2), "m" (total)
	label.64    %r6 <- .L2
	store.32    %r5 -> 4[<anon symbol:0x7f20>]
	call        use, "%r7, .L1 \" a.c:1:2: \\", $99, %r6
	phisrc.32   %phi1(größe) <- %r5 (%r8(größe))
	switch.32   %r5, 1 ... 5 -> .L1, 7 -> .L2, default -> .L1

.L1:
	phi.32      %r8(größe) <- %phi1(größe), VOID
	phi.32      %r9(unused)
	dead        %r6
	jmp *       %r6, .L2, .L1

.L2:
	unreachable

make: *** [Makefile:2: check] Error 1
in:
.L3:
	<entry-point>
	ret
"#;

#[test]
fn only_the_ir_is_read_from_a_noisy_dump() {
    assert_eq!(
        outline(AWKWARD),
        "f(%arg2 %arg10)
L0: asm %arg10 =%r5 %arg2; label =%r6; store %r5; call %r6; phisrc =%phi1(größe) %r5; \
switch %r5; L1 L2 L1
L1: phi =%r8(größe) ~%phi1(größe); phi =%r9(unused); jmp %r6; L2 L1
L2: unreachable;
in()
L3: ret;
"
    );
}

#[test]
fn a_phi_without_operands_is_dead() {
    let function = &read(AWKWARD).unwrap()[0];
    let join = function.successors_of(function.entry())[0];
    let kinds = function.instructions_of(join).map(|inst| function.kind(inst.id()));
    assert!(kinds.eq([InstKind::Phi, InstKind::DeadPhi, InstKind::Plain]));
}

#[test]
fn the_sources_on_parallel_edges_must_copy_the_same() {
    for (first, second, faults) in [
        ("%arg1", "%arg1", 0),
        ("$1", "$1", 0),
        ("%arg1", "%arg2", 1),
        ("$1", "$2", 1),
        ("$1", "%arg1", 1),
    ] {
        let text = format!(
            ".L0:\n phisrc %phi1 <- {first}\n phisrc %phi2 <- {second}\n cbr %arg1, .L1, .L1
             .L1:\n phi %r1 <- %phi1, %phi2\n ret %r1"
        );
        assert_eq!(verify(&read(&text).unwrap()[0]).len(), faults, "{text}");
    }
}

#[test]
fn every_form_of_a_file_reads_alike() {
    for text in [EXAMPLE, AWKWARD] {
        for (form, variant) in mutate::variants(text) {
            assert_eq!(outline(&variant), outline(text), "{form}");
        }
    }
}

#[test]
fn blocks_can_be_pasted_alone() {
    assert_eq!(outline(".L4:\nbr .L5\n.L5:\nret.32 %r1"), "()\nL4: br; L5\nL5: ret %r1;\n");
}

#[test]
fn faults_are_refused_with_their_place() {
    for (text, message) in [
        ("int main() {}", "1:1: expected a function as `sparse -fdump-ir` prints it"),
        ("f:\n", "1:1: expected a block label such as `.L0:` after this"),
        ("f:\r.L0:\r\tret\n", "1:3: expected a line feed after this carriage return"),
        (
            "f:\n.L1:\n\tret\n.L0:\n\t<entry-point>\n\tbr .L1",
            "5:2: expected `<entry-point>` only in a function's first block",
        ),
        ("f:\n.L0:\n\tbr .L1", "3:5: no block is labelled `L1`"),
        ("f:\n.L0:\n\tret\n.L0:\n\tret", "4:1: block `L0` is defined twice"),
        ("f:\n.L0:\n\tadd.32 %r1 <-", "2:1: block `L0` has no terminator; is the dump cut off?"),
        ("f:\n.L0:\n\tcbr %r1, .L0", "3:2: expected a condition and two labels"),
        ("f:\n.L0:\n\tret\n\tret", "4:2: expected a block label such as `.L0:`"),
        ("f:\n.L0:\n\tret %x", "3:6: expected a pseudo-register such as `%r1`"),
        ("f:\n.L0:\n\t?\n\tret", "3:2: expected an instruction or a label"),
        ("f:\n.L0:\n\tcall g, \"a\n\tret", "3:10: this string is never closed"),
        ("f:\n.L0:\n\tasm \"a\n\tret", "3:2: this template is never closed"),
        (
            "f:\n.L0:\n\tphi %r1 <- %phi1instruction buffer overflowed 6588\n",
            "3:18: Sparse gave up here, on an instruction too long for it to print",
        ),
    ] {
        assert_eq!(read(text).unwrap_err().to_string(), message, "{text}");
    }
}

#[test]
fn damaged_dumps_never_panic() {
    let words = ["phi", "phisrc", "asm", "dead", "br", "cbr", "jmp", "ret", "VOID", "L0", "out"];
    mutate::fuzz(&[EXAMPLE, AWKWARD], &words, 5_000, |text| match read(text) {
        Ok(functions) => {
            for function in functions {
                ask_about_code(&function);
                assert!(function.all_instructions().all(|it| it.text().starts_with(it.opcode())));
            }
            true
        }
        Err(error) => {
            assert!(text.get(error.span().range()).is_some());
            false
        }
    });
}
