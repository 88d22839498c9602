; Multiplies a table by a global, which it reads again on every iteration.
; Try `meetpoint analyze --show memory` and `meetpoint rewrite --passes gvn,licm`.
@factor = global i32 1
@table = global [64 x i32] zeroinitializer

define void @scale(i32 %by) {
entry:
  store i32 %by, ptr @factor
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr @table, i64 %i
  %to = getelementptr inbounds i32, ptr @table, i64 %i
  %cell = load i32, ptr %from
  %factor = load i32, ptr @factor
  %square = mul i32 %factor, %factor
  %scaled = mul i32 %cell, %square
  store i32 %scaled, ptr %to
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done

done:
  ret void
}
