; passes: optimize
; "i <= 127" and "i >= -128" never fail on an i8, so both counters wrap and leave by their second exit.
; Taking the start and the bound for the counter's range would delete that exit.
define i32 @up() noinline {
entry:
  br label %head
head:
  %i = phi i8 [ 124, %entry ], [ %i1, %tail ]
  %n = phi i32 [ 0, %entry ], [ %n1, %tail ]
  %in = icmp sle i8 %i, 127
  br i1 %in, label %body, label %done
body:
  %wrapped = icmp slt i8 %i, 0
  br i1 %wrapped, label %done, label %tail
tail:
  %i1 = add i8 %i, 1
  %n1 = add i32 %n, 1
  %fuel = icmp ult i32 %n1, 1000
  br i1 %fuel, label %head, label %done
done:
  ret i32 %n
}
define i32 @down(i8 %least) noinline {
entry:
  br label %head
head:
  %i = phi i8 [ -126, %entry ], [ %i1, %tail ]
  %n = phi i32 [ 0, %entry ], [ %n1, %tail ]
  %in = icmp sge i8 %i, %least
  br i1 %in, label %body, label %done
body:
  %above = icmp sgt i8 %i, -126
  br i1 %above, label %done, label %tail
tail:
  %i1 = add i8 %i, -1
  %n1 = add i32 %n, 1
  %fuel = icmp ult i32 %n1, 1000
  br i1 %fuel, label %head, label %done
done:
  ret i32 %n
}
define i32 @main() {
  %got0 = call i32 @up()
  %bad0 = icmp ne i32 %got0, 4
  %bit0 = select i1 %bad0, i32 1, i32 0
  %got1 = call i32 @down(i8 -128)
  %bad1 = icmp ne i32 %got1, 3
  %bit1 = select i1 %bad1, i32 2, i32 0
  %all1 = or i32 %bit0, %bit1
  ret i32 %all1
}
