// Writes the SDK's declarations as one file of plain types. Those that tsc emits would need valibot and every module
// that a verb imports, and would show users the schemas instead of the fields.
import { resolve } from "node:path";
import { API, SymbolFlags } from "typescript/sync";

const isOurs = (symbol) => symbol?.declarations.some(({ path }) => path.toLowerCase().startsWith(SOURCE));
const SOURCE = resolve("src").replaceAll("\\", "/").toLowerCase();
const comment = (text) => (text ? `/** ${text.replace(/\s+/g, " ").replaceAll("*/", "*\\/")} */\n` : "");
const block = (lines) => `{\n${lines.join("\n").replace(/^/gm, "  ")}\n}`;

/** `help` has each client's verbs, with their summaries and the descriptions of their fields. */
export function declarations(help) {
  const api = new API({ cwd: process.cwd() });
  try {
    const [{ checker }] = api.createSnapshot({ openProjects: [resolve("tsconfig.json")] }).getProjects();
    const exported = checker.getExportsOfModule(checker.getSymbolOfSourceFile(resolve("src/index.ts")));
    return new Printer(checker).module(
      exported.map((symbol) => checker.getAliasedSymbol(symbol)),
      help,
    );
  } finally {
    api.close();
  }
}

class Printer {
  #checker;
  /** By type id. Naming a type before printing it lets it refer to itself. */
  #names = new Map();
  #aliases = [];

  constructor(checker) {
    this.#checker = checker;
  }

  module(symbols, help) {
    const checker = this.#checker;
    for (const symbol of symbols.filter(({ flags }) => flags & SymbolFlags.Type)) {
      this.#names.set(checker.getDeclaredTypeOfSymbol(symbol).id, symbol.name);
    }
    const exports = symbols.map(
      (symbol) => `${this.#doc(symbol)}export ${this.#declaration(symbol, help[symbol.name])}`,
    );
    return `${[...exports, ...this.#aliases, "export {};"].join("\n\n")}\n`;
  }

  #doc(symbol) {
    return comment(this.#checker.getDocumentationCommentOfSymbol(symbol));
  }

  #declaration(symbol, verbs = {}) {
    const checker = this.#checker;
    const { name, flags } = symbol;
    if (flags & SymbolFlags.Function) {
      return `declare function ${name}${this.#signature(checker.getTypeOfSymbol(symbol).getCallSignatures()[0], ": ")};`;
    }
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    if (!(flags & SymbolFlags.Class)) return `type ${name} = ${this.#shape(type)};`;
    const [construct] = checker.getTypeOfSymbol(symbol).getConstructSignatures();
    const members = type.getProperties().flatMap((member) => {
      // Those of Error are inherited. A verb's method is declared nowhere.
      if (member.declarations.length > 0 && !isOurs(member)) return [];
      const verb = verbs[member.name];
      const calls = checker.getTypeOfSymbol(member).getCallSignatures();
      if (calls.length === 0) return `${this.#doc(member)}readonly ${this.#property(member)}`;
      return calls.map(
        (call) => `${comment(verb?.summary)}${member.name}${this.#signature(call, ": ", verb?.fields)};`,
      );
    });
    const base = type.getProperty("stack") ? " extends Error" : "";
    return `declare class ${name}${base} ${block([`constructor(${this.#parameters(construct)});`, ...members])}`;
  }

  #signature(signature, arrow, fields) {
    return `(${this.#parameters(signature, fields)})${arrow}${this.#type(signature.getReturnType())}`;
  }

  #parameters(signature, fields) {
    const checker = this.#checker;
    const parameters = signature.getParameters().map((parameter, at) => {
      const type = checker.getTypeOfSymbol(parameter);
      const optional = checker.isOptionalParameter(parameter.valueDeclaration.resolve());
      const given = optional ? type.getNonNullableType() : type;
      const text = fields && at === 0 ? this.#object(given, fields) : this.#type(given);
      return `${parameter.name}${optional ? "?" : ""}: ${text}`;
    });
    return parameters.join(", ");
  }

  #property(symbol) {
    const key = /^[a-z_]\w*$/i.test(symbol.name) ? symbol.name : JSON.stringify(symbol.name);
    return `${key}${symbol.flags & SymbolFlags.Optional ? "?" : ""}: ${this.#type(this.#checker.getTypeOfSymbol(symbol))};`;
  }

  /** The name of one of our types, which is declared on first use, or else the type spelt out. */
  #type(type) {
    if (this.#names.has(type.id)) return this.#names.get(type.id);
    const symbol = type.getAliasSymbol() ?? (type.isObjectType() ? type.getSymbol() : undefined);
    if (!isOurs(symbol) || !/^[A-Z]/.test(symbol.name)) return this.#shape(type);
    const taken = new Set(this.#names.values());
    let name = symbol.name;
    for (let count = 2; taken.has(name); count++) name = `${symbol.name}${count}`;
    this.#names.set(type.id, name);
    const alias = `${this.#doc(symbol)}type ${name} = ${this.#shape(type)};`;
    this.#aliases.push(alias);
    return name;
  }

  #shape(type) {
    const checker = this.#checker;
    const each = (types) => types.map((part) => this.#type(part));
    if (type.isUnionType()) {
      const parts = each(type.getTypes()).map((part) => (part.startsWith("(") ? `(${part})` : part));
      const isVoid = (part) => Number(part === "null" || part === "undefined");
      return [...new Set(parts)]
        .sort((a, b) => isVoid(a) - isVoid(b))
        .join(" | ")
        .replace("false | true", "boolean");
    }
    if (type.isIntersectionType()) {
      return type.getTypes().every((part) => part.isObjectType())
        ? this.#object(type)
        : each(type.getTypes()).join(" & ");
    }
    if (!type.isObjectType()) return checker.typeToString(type);
    if (type.isTupleType()) return `[${each(checker.getTypeArguments(type)).join(", ")}]`;
    const symbol = type.getSymbol();
    if (symbol?.flags & SymbolFlags.Interface && !isOurs(symbol)) {
      const given = type.isTypeReference() ? each(checker.getTypeArguments(type)) : [];
      return given.length > 0 ? `${symbol.name}<${given.join(", ")}>` : symbol.name;
    }
    const [call] = type.getCallSignatures();
    return call ? this.#signature(call, " => ") : this.#object(type);
  }

  #object(type, fields = {}) {
    const lines = [
      ...type.getProperties().map((field) => (comment(fields[field.name]) || this.#doc(field)) + this.#property(field)),
      ...type
        .getIndexInfos()
        .map(({ keyType, valueType }) => `[key: ${this.#type(keyType)}]: ${this.#type(valueType)};`),
    ];
    return lines.length > 0 ? block(lines) : "Record<string, never>";
  }
}
