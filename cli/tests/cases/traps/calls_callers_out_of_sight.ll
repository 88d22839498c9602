; passes: optimize
; Every direct call of @scale passes 3, but its address is in a table. @swap's only outside call passes (0, 0), but it calls itself with others.
; Neither argument is a constant.
@table = global [1 x ptr] [ptr @scale]
define internal i32 @scale(i32 %x) noinline {
  %r = mul i32 %x, 10
  ret i32 %r
}
define internal i32 @swap(i32 %a, i32 %b) noinline {
entry:
  %end = icmp eq i32 %a, 9
  br i1 %end, label %stop, label %deeper
deeper:
  %inner = call i32 @swap(i32 %b, i32 9)
  %r = add i32 %inner, 1
  ret i32 %r
stop:
  ret i32 %b
}
define i32 @main() {
  %f = load volatile ptr, ptr @table
  %got0 = call i32 @scale(i32 3)
  %bad0 = icmp ne i32 %got0, 30
  %bit0 = select i1 %bad0, i32 1, i32 0
  %got1 = call i32 %f(i32 4)
  %bad1 = icmp ne i32 %got1, 40
  %bit1 = select i1 %bad1, i32 2, i32 0
  %all1 = or i32 %bit0, %bit1
  %got2 = call i32 @swap(i32 0, i32 0)
  %bad2 = icmp ne i32 %got2, 11
  %bit2 = select i1 %bad2, i32 4, i32 0
  %all2 = or i32 %all1, %bit2
  ret i32 %all2
}
