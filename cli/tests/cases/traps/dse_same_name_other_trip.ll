; passes: optimize
; The store after the loop goes through the same value as the one inside, but overwrites only the last trip's cell.
; In @narrow a later store covers only half of an earlier one.
define void @fill(ptr noalias %row) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i1, %loop ]
  %cell = getelementptr i8, ptr %row, i64 %i
  store i8 1, ptr %cell
  %i1 = add i64 %i, 1
  %more = icmp ult i64 %i1, 4
  br i1 %more, label %loop, label %done
done:
  store i8 2, ptr %cell
  ret void
}
define void @narrow(ptr noalias %p) noinline {
  store i32 286331153, ptr %p
  %high = getelementptr i8, ptr %p, i64 2
  store i32 572662306, ptr %high, align 2
  ret void
}
define i32 @main() {
  %a = alloca i32
  %b = alloca i64
  store i32 0, ptr %a
  store i64 0, ptr %b
  call void @fill(ptr %a)
  call void @narrow(ptr %b)
  %got0 = load i32, ptr %a
  %bad0 = icmp ne i32 %got0, 33620225
  %bit0 = select i1 %bad0, i32 1, i32 0
  %got1 = load i32, ptr %b
  %bad1 = icmp ne i32 %got1, 572657937
  %bit1 = select i1 %bad1, i32 2, i32 0
  %all1 = or i32 %bit0, %bit1
  ret i32 %all1
}
