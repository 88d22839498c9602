; passes: simplify-cfg
; Rule: `llvm.loop.mustprogress` on a latch lets LLVM delete that loop. Only the inner loop has it here; the
; outer one is C's `while (1)`, which must spin. This is `while (1) { int i = n; while (--i > 0) ; }` from
; `clang-22 -O1 -Xclang -disable-llvm-passes`, after to-ssa.
; Right: each loop keeps its own note, so %inner.end stays, as with `opt-22 -passes=simplifycfg`.
declare ptr @signal(i32, ptr)
declare i32 @alarm(i32)
declare void @_exit(i32)

define void @done(i32 %signal) {
  call void @_exit(i32 0)
  unreachable
}

define void @idle(i32 %n) noinline {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %i = phi i32 [ %n, %outer ], [ %dec, %inner.body ]
  %dec = add nsw i32 %i, -1
  %more = icmp sgt i32 %dec, 0
  br i1 %more, label %inner.body, label %inner.end
inner.body:
  br label %inner, !llvm.loop !0
inner.end:
  br label %outer, !llvm.loop !2
}

define i32 @main() {
  call ptr @signal(i32 14, ptr @done)
  call i32 @alarm(i32 1)
  call void @idle(i32 3)
  ret i32 1
}

!0 = distinct !{!0, !1, !3}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.disable"}
