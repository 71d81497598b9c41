description: Fills in the missing descriptions of images in Markdown files.
group: job
model: vision
files: "**/*.{md,mdx,markdown}"
tests:
  - description: describes the image, and skips one that is missing
    workspace:
      page.md: "![](dot.bmp)\n\n![](gone.png)\n"
      dot.bmp: "BM\x1e\0\0\0\0\0\0\0\x1a\0\0\0\f\0\0\0\x01\0\x01\0\x01\0\x18\0\0\0\x7f\0"  # one dark red pixel
    asserts:
      - {type: contains-any, value: [red, maroon]}
      - {type: edits-file, path: page.md, value: "![](gone.png)"}
# The match is the empty place between the brackets, and its group is the image's address.
each: >-
  grep('(?<=(?<!\\\\)!\[)[ \t]*(?=\]\(\s*(<[^<>\n]+>|(?:[^\s()]|\([^\s()]*\))+))', files, prose=true)
  or skip("every image has a description")
if: >-
  read(item.groups[0], linkedFrom=item).kind | default("") == "image"
  or skip("%s:%s: skipped %.80s: remote, missing or not a bitmap image" % (item.path, item.line, item.groups[0]))
prompt: |
  {{ image(read(item.groups[0], linkedFrom=item)) }}
  {{ def("PAGE", item.nearby) }}
  Write alt text for the image, which stands in PAGE: one plain sentence, in the language of PAGE, on what it shows.
  Do not start with "image of". Answer with the sentence alone.
write: {to: "{{ item }}", text: "{{ text.bare.markdown }}"}
