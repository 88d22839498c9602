; passes: dce
; Rule: an unused slot is dead, and so is an unused call without effects, whether or not they may move.
; Right: both go.
; must-not: alloca|call i32
declare i32 @llvm.ctlz.i32(i32, i1)
define void @slot() {
  %a = alloca i32
  ret void
}
define void @intrinsic(i32 %x) {
  %y = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  ret void
}
