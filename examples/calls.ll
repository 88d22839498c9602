; A few functions that call each other, for `--show calls` and `explain effect`.

@total = global i32 0

declare void @log(i32)

define internal void @set(ptr %place, i32 %value) {
  store i32 %value, ptr %place
  ret void
}

; It writes only to a slot of its own.
define i32 @square(i32 %x) {
  %slot = alloca i32
  call void @set(ptr %slot, i32 %x)
  %y = load i32, ptr %slot
  %product = mul i32 %y, %y
  ret i32 %product
}

define void @record(i32 %x) {
  %y = call i32 @square(i32 %x)
  call void @set(ptr @total, i32 %y)
  ret void
}

define void @count_down(i32 %n) {
entry:
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %done, label %again

again:
  call void @record(i32 %n)
  call void @log(i32 %n)
  %rest = sub i32 %n, 1
  call void @count_down(i32 %rest)
  br label %done

done:
  ret void
}
