import { useId } from "preact/hooks";
import { useApi } from "../../kit/index.ts";

const MAX_SUGGESTIONS = 500;

/** A form's text field that suggests the folders, types or projects that the bundle has, and takes any other. */
export function SuggestingField(props: {
  label: string;
  name: string;
  among: "folders" | "types" | "projects";
  initial?: string;
  placeholder?: string;
}) {
  const list = useId();
  const known = useApi<Record<string, string[]>>("/api/filters").data?.[props.among] ?? [];
  return (
    <label class="field">
      {props.label}
      <input
        name={props.name}
        list={list}
        autocomplete="off"
        defaultValue={props.initial}
        placeholder={props.placeholder}
      />
      <datalist id={list}>
        {known.slice(0, MAX_SUGGESTIONS).map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </label>
  );
}
