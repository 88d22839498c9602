; Sums every other element of a local array, with a bounds check that can never fail.
; Try `meetpoint analyze --show ranges,induction,statements` and `meetpoint explain`.
declare void @keep(ptr)
declare void @panic()

define i32 @sum(ptr %out) {
entry:
  %array = alloca [100 x i32]
  store i32 1, ptr %array
  store i32 0, ptr %out
  call void @keep(ptr %array)
  br label %test

test:
  %i = phi i64 [ 0, %entry ], [ %next, %add ]
  %total = phi i32 [ 0, %entry ], [ %sum, %add ]
  %more = icmp ult i64 %i, 90
  br i1 %more, label %check, label %done

check:
  %inside = icmp ult i64 %i, 100
  br i1 %inside, label %add, label %fail

add:
  %address = getelementptr inbounds i32, ptr %array, i64 %i
  %cell = load i32, ptr %address
  %sum = add i32 %total, %cell
  %next = add i64 %i, 2
  br label %test

fail:
  call void @panic()
  unreachable

done:
  ret i32 %total
}
