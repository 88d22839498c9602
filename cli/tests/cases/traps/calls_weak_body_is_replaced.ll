; passes: optimize
; @hook and @limit are weak, so neither their 0, nor @hook's body or lack of effects, may be used. The linker may replace them.
; must-keep: (?s)define i32 @main.*%got = call i32 @hook\(\).*xor i32 %got.*xor i32 %mark.*xor i32 %set
@seen = global i32 0
@expected = weak global i32 0
@limit = weak constant i32 0
define weak i32 @hook() {
  ret i32 0
}
define i32 @main() {
  store i32 0, ptr @seen
  %got = call i32 @hook()
  %mark = load i32, ptr @seen
  %want = load volatile i32, ptr @expected
  %a = xor i32 %got, %want
  %b = xor i32 %mark, %want
  %set = load i32, ptr @limit
  %c = xor i32 %set, %want
  %ab = or i32 %a, %b
  %r = or i32 %ab, %c
  ret i32 %r
}
