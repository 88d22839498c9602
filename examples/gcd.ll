; Euclid's algorithm as a simple front end emits it: every variable is a stack slot.
; Try `meetpoint to-ssa`.
define i32 @gcd(i32 %x, i32 %y) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  br label %test

test:
  %divisor = load i32, ptr %b
  %done = icmp eq i32 %divisor, 0
  br i1 %done, label %exit, label %step

step:
  %dividend = load i32, ptr %a
  %rest = urem i32 %dividend, %divisor
  store i32 %divisor, ptr %a
  store i32 %rest, ptr %b
  br label %test

exit:
  %result = load i32, ptr %a
  ret i32 %result
}
