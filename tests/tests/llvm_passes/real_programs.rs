//! Lua and SQLite, compiled from what the passes make of them, on scripts that use much of each.

use std::path::Path;

use meetpoint_tests::tools;

use crate::{all_passes, rewritten};

const LUA_MAIN: &str = r#"
void *luaL_newstate(void);
void luaL_openlibs(void *);
int luaL_loadfilex(void *, const char *, const char *);
int lua_pcallk(void *, int, int, int, long, void *);
int main(void) {
  void *lua = luaL_newstate();
  luaL_openlibs(lua);
  return luaL_loadfilex(lua, 0, 0) || lua_pcallk(lua, 0, 0, 0, 0, 0);
}"#;

const LUA_SCRIPT: &str = r#"
local function primes(limit)
  return coroutine.wrap(function()
    local composite = {}
    for n = 2, limit do
      if not composite[n] then
        coroutine.yield(n)
        for multiple = n * n, limit, n do composite[multiple] = true end
      end
    end
  end)
end
local words = {}
for prime in primes(20000) do words[#words + 1] = ("%x:%.3f"):format(prime * 7919 % 65521, prime ^ 0.5) end
table.sort(words, function(a, b) return a:reverse() < b:reverse() end)
local text, swaps = table.concat(words, " "):gsub("(%x+):(%d+)", "%2=%1")
local hash = 0
for _, code in utf8.codes(text) do hash = (hash << 5 ~ hash >> 3) + code & 0xffffffff end
print(#words, swaps, hash, text:sub(1, 60))
local fibonacci = setmetatable({ 1, 1 }, { __index = function(t, n) t[n] = t[n - 1] + t[n - 2] return t[n] end })
print(fibonacci[80], select(2, pcall(function() return {} .. 1 end)), select(2, pcall(error, "thrown", 0)))
local weak = setmetatable({}, { __mode = "v" })
for n = 1, 50000 do weak[n % 100] = { tostring(n) } end
collectgarbage()
local twice = load(string.dump(load("local a, b = ... return a // b, a % b, math.tointeger(a / 1)")))
print(next(weak), twice(-17, 5))
print(string.unpack("<i3zd", string.pack("<i3zd", -5, "packed", math.pi)))
"#;

const SQLITE_MAIN: &str = r#"
#include <stdio.h>
int sqlite3_open(const char *, void **);
int sqlite3_exec(void *, const char *, int (*)(void *, int, char **, char **), void *, char **);
static int row(void *unused, int count, char **cells, char **names) {
  for (int i = 0; i < count; i++) printf("%s%c", cells[i] ? cells[i] : "null", i + 1 < count ? '|' : '\n');
  return 0;
}
int main(void) {
  static char script[1 << 16];
  void *database;
  fread(script, 1, sizeof script - 1, stdin);
  return sqlite3_open(":memory:", &database) || sqlite3_exec(database, script, row, 0, 0);
}"#;

const SQLITE_SCRIPT: &str = r#"
create table item(id integer primary key, kind int, name text unique, price real);
create table log(id, change);
create index by_kind on item(kind, price desc);
create trigger noted after update on item begin insert into log values (new.id, new.price - old.price); end;
with recursive n(i) as (select 1 union all select i + 1 from n where i < 5000)
  insert into item select i, i * i % 37, printf('%x-%d', i * 7919 % 65521, i), i * 31 % 1009 / 8.0 from n;
begin; update item set price = price * 1.25 where name like '%a%'; savepoint s; delete from item; rollback to s; commit;
delete from item where id % 7 = 0;
insert into item values (1, 0, 'first', 0) on conflict (id) do update set price = -1;
analyze;
select kind, count(*), round(avg(price), 4), max(name) from item group by kind having count(*) > 200 order by 3;
select id, rank() over w, sum(price) over w from item where kind = 4 window w as (order by price, id) limit 5;
select count(*), total(change) from item a join item b on b.id = a.kind left join log on log.id = a.id;
select json_group_array(json_object('id', id, 'name', upper(name))) from item where name glob '1?f-*';
select date('2024-02-29', '+1 year', 'weekday 0'), hex(zeroblob(2) || 'z'), replace(substr('banana', 2), 'an', '_');
vacuum;
pragma integrity_check;
"#;

/// What `script` prints when it is run by `main`, linked with `ir`.
fn output(ir: &str, main: &str, script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let [library, program] = ["library.ll", "program"].map(|name| folder.path().join(name));
    std::fs::write(&library, ir).unwrap();
    let [library, program] = [&library, &program].map(|path| path.to_str().unwrap());
    tools::run("clang-22", &["-w", library, "-x", "c", "-", "-lm", "-o", program], main);
    tools::run(program, &[], script)
}

fn check(file: &str, main: &str, script: &str, last_line: &str) {
    let corpus = std::env::var_os("MEETPOINT_CORPUS").expect("MEETPOINT_CORPUS names a folder");
    let ir = std::fs::read_to_string(Path::new(&corpus).join(file)).unwrap();
    let ir = ir.replace(" noinline ", " ");
    let functions = |text: &str| text.matches("\ndefine ").count();
    assert!(functions(&rewritten("inline", &ir).unwrap()) < functions(&ir));
    let expected = output(&ir, main, script);
    assert!(expected.lines().last().is_some_and(|line| line.starts_with(last_line)), "{expected}");
    for list in ["to-ssa,gvn", "to-ssa,licm", "optimize", &all_passes()[0]] {
        assert_eq!(output(&rewritten(list, &ir).unwrap(), main, script), expected, "after {list}");
    }
}

#[test]
#[ignore = "needs LLVM 22, and MEETPOINT_CORPUS to name a folder with lua.O0.ll and lua.O2.ll"]
fn slow_lua_runs_a_script_as_before() {
    for file in ["lua.O0.ll", "lua.O2.ll"] {
        check(file, LUA_MAIN, LUA_SCRIPT, "-5\tpacked\t3.14");
    }
}

#[test]
#[ignore = "needs LLVM 22, and MEETPOINT_CORPUS to name a folder with sqlite.O0.ll"]
fn slow_sqlite_runs_a_script_as_before() {
    check("sqlite.O0.ll", SQLITE_MAIN, SQLITE_SCRIPT, "ok");
}
