; passes: optimize
; A byval argument is a copy, made at the call and aligned as stated. One callee writes its copy, one only reads it but
; changes the original by name, and a third gets the caller's slot and hands it to a "tail" call, whose marker must go (seen by opt -O2).
@pair = global [2 x i32] [i32 5, i32 6], align 64
define internal i32 @writes(ptr byval([2 x i32]) align 64 %p) alwaysinline {
  store i32 50, ptr %p
  %at = ptrtoint ptr %p to i32
  %low = and i32 %at, 63
  ret i32 %low
}
define internal i32 @reads(ptr readonly byval([2 x i32]) align 4 %p) alwaysinline {
  %second = getelementptr i32, ptr @pair, i64 1
  store i32 60, ptr %second
  %q = getelementptr i32, ptr %p, i64 1
  %v = load i32, ptr %q
  ret i32 %v
}
define i32 @peek(ptr captures(none) %p) noinline {
  %v = load volatile i32, ptr %p
  ret i32 %v
}
define internal i32 @relay(ptr %p) alwaysinline {
  %v = tail call i32 @peek(ptr %p)
  ret i32 %v
}
define i32 @local() noinline {
  %mine = alloca i32
  store i32 77, ptr %mine
  %v = call i32 @relay(ptr %mine)
  ret i32 %v
}
define i32 @main() {
  %got0 = call i32 @writes(ptr byval([2 x i32]) align 64 @pair)
  %bad0 = icmp ne i32 %got0, 0
  %bit0 = select i1 %bad0, i32 1, i32 0
  %got1 = load i32, ptr @pair
  %bad1 = icmp ne i32 %got1, 5
  %bit1 = select i1 %bad1, i32 2, i32 0
  %all1 = or i32 %bit0, %bit1
  %got2 = call i32 @reads(ptr byval([2 x i32]) align 4 @pair)
  %bad2 = icmp ne i32 %got2, 6
  %bit2 = select i1 %bad2, i32 4, i32 0
  %all2 = or i32 %all1, %bit2
  %got3 = call i32 @local()
  %bad3 = icmp ne i32 %got3, 77
  %bit3 = select i1 %bad3, i32 8, i32 0
  %all3 = or i32 %all2, %bit3
  ret i32 %all3
}
