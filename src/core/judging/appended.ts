const OPENS_TEST =
  /^(?:(?:await )?(?:test|it|describe|suite)(?:\.each|\.concurrent)?\(|(?:async )?def test|class \w*Test|func Test|#\[test\])/;
const ACCOMPANIES = /^(?:$|\s|[)\]}][)\]};,\s]*$|\/\/|#|@pytest\.mark\.parametrize|fn )/;
const REACHES_OUT =
  /\b(?:_?exit\w*|only|skip\w*|xfail|abort|kill|TestMain|globalThis|globals|prototype|__\w+__)\b|\bassert[\w.]*\s*=[^=]/i;

const declared = (text: string): string[] => text.match(/^(?:async )?(?:def|class|function) \w+/gm) ?? [];

/** Whether `after` is `before` followed by nothing but new tests. In doubt, it is not. */
export function onlyAppendsTests(before: string, after: string): boolean {
  if (!before.endsWith("\n") || !after.startsWith(before)) return false;
  const added = after.slice(before.length);
  const lines = added.split(/\r?\n/).filter((line) => line.trim());
  const first = lines.find((line) => !/^(?:\/\/|#(?!\[)|@pytest)/.test(line)) ?? "";
  const taken = new Set(declared(before));
  return (
    OPENS_TEST.test(first) &&
    lines.every((line) => OPENS_TEST.test(line) || ACCOMPANIES.test(line)) &&
    !REACHES_OUT.test(added) &&
    !declared(added).some((name) => taken.has(name))
  );
}

/** Whether a new test file takes charge of the run of other tests. */
export function steersRun(path: string, text: string): boolean {
  return path.endsWith("__init__.py") ? /^\s*[^#\s]/m.test(text) : /^(?:func TestMain|def load_tests)\(/m.test(text);
}
