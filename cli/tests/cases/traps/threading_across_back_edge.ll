; passes: optimize
; On the back edge the phi is the last trip's %sum, so "%sum < %old" looks like "%sum < %sum". The two are from different trips,
; and the test for a carry is not false there.
define i32 @trips(i8 %by, i1 %flip) noinline {
entry:
  br label %loop
loop:
  %old = phi i8 [ 0, %entry ], [ %sum, %tail ]
  %n = phi i32 [ 0, %entry ], [ %n1, %tail ]
  %sum = add i8 %old, %by
  %n1 = add i32 %n, 1
  %carry = icmp ult i8 %sum, %old
  %stop = xor i1 %carry, %flip
  br i1 %stop, label %done, label %tail
tail:
  %fuel = icmp ult i32 %n1, 50
  br i1 %fuel, label %loop, label %done
done:
  ret i32 %n1
}
define i32 @main() {
  %got0 = call i32 @trips(i8 70, i1 false)
  %bad0 = icmp ne i32 %got0, 4
  %bit0 = select i1 %bad0, i32 1, i32 0
  ret i32 %bit0
}
