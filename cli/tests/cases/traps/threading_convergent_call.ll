; passes: optimize
; %mine may differ between threads. Threading its second test through the middle block copies the convergent call,
; and the threads no longer meet at one. No run on a CPU shows that, so the patterns decide.
; must-not: (?s)call void @meet\(i32 1\).*call void @meet\(i32 1\)
; must-not: (?s)call void @meet\(i32 2\).*call void @meet\(i32 2\)
@a = global i32 0
@b = global i32 0
declare void @meet(i32) convergent nounwind
define void @in_loop(i1 noundef %mine, i32 %n) convergent {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %i1, %tail ]
  br i1 %mine, label %write, label %tail
write:
  store i32 %i, ptr @a
  br label %tail
tail:
  call void @meet(i32 1)
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %head, label %done
done:
  ret void
}
define void @between_tests(i1 noundef %mine) convergent {
entry:
  br i1 %mine, label %before, label %middle
before:
  store i32 1, ptr @a
  br label %middle
middle:
  %did = phi i1 [ false, %entry ], [ true, %before ]
  call void @meet(i32 2)
  br i1 %did, label %after, label %done
after:
  store i32 1, ptr @b
  br label %done
done:
  ret void
}
