; passes: optimize
; The scopes say that the two pointers differ within one trip; on the next trip they have changed places.
; Each copy of the body needs scopes of its own (or none), else opt -O2 on the output forwards a stale store.
declare void @llvm.experimental.noalias.scope.decl(metadata)
define i32 @swap(ptr %x, ptr %also_x, ptr %also_y) noinline {
entry:
  %y = getelementptr i8, ptr %x, i64 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %from = phi ptr [ %x, %entry ], [ %from1, %loop ]
  %from1 = phi ptr [ %y, %entry ], [ %from, %loop ]
  %to = phi ptr [ %also_y, %entry ], [ %to1, %loop ]
  %to1 = phi ptr [ %also_x, %entry ], [ %to, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  %v = load i32, ptr %from, !alias.scope !3, !noalias !4
  store i32 7, ptr %from, !alias.scope !3, !noalias !4
  %w = add i32 %v, 100
  store i32 %w, ptr %to, !alias.scope !4, !noalias !3
  %i1 = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %i1, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %w
}
define i32 @main() {
  %a = alloca i64
  %b = getelementptr i8, ptr %a, i64 4
  store i64 8589934593, ptr %a
  %got0 = call i32 @swap(ptr %a, ptr %a, ptr %b)
  %bad0 = icmp ne i32 %got0, 301
  %bit0 = select i1 %bad0, i32 1, i32 0
  ret i32 %bit0
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
