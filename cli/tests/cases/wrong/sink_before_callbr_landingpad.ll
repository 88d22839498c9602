; command: explain {} sink %x i
; Rule: nothing but phis may stand before `llvm.callbr.landingpad`.
; Right: %x may not sink to the start of %i.
; must-not: may sink
declare i32 @llvm.callbr.landingpad.i32(i32)
define i32 @f(i32 %a) {
entry:
  %x = add i32 %a, 1
  %r = callbr i32 asm "", "=r,!i"() to label %d [label %i]
d:
  ret i32 %r
i:
  %p = call i32 @llvm.callbr.landingpad.i32(i32 %r)
  %s = add i32 %p, %x
  ret i32 %s
}
