import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";

/** Past these, the source is shown as it was written. */
const MOST_CHARACTERS = 50_000;
const MOST_DEPTH = 24;

/** The stars and underscores of a lone path or glob are not emphasis. */
const BARE_PATH = /^(?=.*[/.][\w*])[^\s`<[]+$/;

const TAGS: Partial<Record<Nodes["type"], string>> = {
  heading: "h3",
  blockquote: "blockquote",
  listItem: "li",
  emphasis: "em",
  strong: "strong",
  break: "br",
  thematicBreak: "hr",
};

/** Markdown as elements. HTML, images and links to anything but the web stay the text that was written. */
export function Markdown({ text }: { text: string }): VNode {
  const drawn = useMemo(
    () => (text.length > MOST_CHARACTERS ? <pre>{text}</pre> : draw(fromMarkdown(text), text, 0)),
    [text],
  );
  return <div class="markdown">{drawn}</div>;
}

function draw(node: Nodes, text: string, depth: number): ComponentChildren {
  const source = (): string => text.slice(node.position?.start.offset, node.position?.end.offset);
  if (depth > MOST_DEPTH) return source();
  const children = "children" in node ? node.children.map((child) => draw(child, text, depth + 1)) : undefined;
  switch (node.type) {
    case "root":
      return children;
    case "paragraph":
      return <p>{BARE_PATH.test(source()) ? source() : children}</p>;
    case "text":
      return node.value;
    case "inlineCode":
      return <code>{node.value}</code>;
    case "code":
      return <pre>{node.value}</pre>;
    case "list":
      return node.ordered ? <ol start={node.start ?? 1}>{children}</ol> : <ul>{children}</ul>;
    case "link":
      if (!/^https?:\/\//i.test(node.url)) return source();
      return (
        <a href={node.url} title={node.url} target="_blank" rel="noreferrer">
          {children}
        </a>
      );
    default: {
      const tag = TAGS[node.type];
      return tag ? h(tag, null, children) : <span class="lines">{source()}</span>;
    }
  }
}
