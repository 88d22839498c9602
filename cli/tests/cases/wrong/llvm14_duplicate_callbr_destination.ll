; passes: simplify-cfg
; llvm: 14
; Rule: LLVM 14's verifier refuses a callbr with the same destination twice. This is `asm goto` followed by its label.
; Right: keep %fall, as `opt-14 -simplifycfg` does. `opt-14 -verify` says "Duplicate callbr destination!".
; must-not: to label %l \[label %l\]
define i32 @f() {
entry:
  callbr void asm sideeffect "", "i"(i8* blockaddress(@f, %l)) to label %fall [label %l]
fall:
  br label %l
l:
  ret i32 0
}
