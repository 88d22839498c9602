; passes: licm
; Rule: LangRef: `llvm.licm.disable` "indicates that LICM should not be performed on this loop". No result changes.
; Right: nothing moves, as with opt-22.
; must-keep: loop:\n  %x = mul
declare i1 @use(i32)

define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %x = mul i32 %n, %n
  %more = call i1 @use(i32 %x)
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.licm.disable"}
