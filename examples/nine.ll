; The README's function. Try `meetpoint rewrite --passes optimize`.
define internal i32 @square(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

define i32 @f(i32 %n) {
entry:
  %slot = alloca i32
  store i32 %n, ptr %slot
  %digit = urem i32 %n, 10
  %fits = icmp ult i32 %digit, 16
  br i1 %fits, label %sum, label %fail
sum:
  %old = load i32, ptr %slot
  %nine = call i32 @square(i32 3)
  %new = add i32 %old, %nine
  ret i32 %new
fail:
  ret i32 -1
}
