import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, type ButtonProps } from "./controls.tsx";
import { useKeptFields } from "./state/use-kept-fields.ts";
import { Notice } from "./surfaces.tsx";
import { useAction } from "./use-action.ts";

/** A modal dialog, open for as long as it is rendered. The browser keeps the focus inside and gives it back. */
export function Modal(props: { label: string; class?: string; onClose: () => void; children: ComponentChildren }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input:not([type=hidden]), textarea, [data-first] button")?.focus();
    return () => dialog?.close();
  }, []);
  const cancel = (event: Event): void => {
    if (event.target !== ref.current) return;
    event.preventDefault();
    props.onClose();
  };
  return (
    <dialog
      ref={ref}
      class={props.class}
      aria-label={props.label}
      onCancel={cancel}
      onClose={cancel}
      onPointerDown={cancel}
    >
      <div>{props.children}</div>
    </dialog>
  );
}

interface DialogProps {
  title: string;
  /** The text of the button that goes ahead. */
  confirm: string;
  tone?: ButtonProps["tone"];
  /** The dialog closes when this resolves, and shows the message when it throws. `closed` aborts when it closes. */
  onConfirm: (form: FormData, closed: AbortSignal) => Promise<unknown>;
  children?: ComponentChildren;
}

/**
 * A question or a small form, with Cancel and one button that goes ahead. Only those two drop what was typed: after
 * any other way out, it is there when the dialog opens again.
 */
export function Dialog({ title, confirm, tone = "primary", onConfirm, onClose, children }: DialogProps & Closable) {
  const heading = useId();
  const ref = useRef<HTMLFormElement>(null);
  const dropTyped = useKeptFields(ref, title);
  const [closing] = useState(() => new AbortController());
  useLayoutEffect(() => () => closing.abort(), []);
  const finish = (): void => {
    dropTyped();
    onClose();
  };
  const action = useAction(async (form: FormData) => {
    await onConfirm(form, closing.signal);
    finish();
  });
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    action.run(new FormData(event.currentTarget as HTMLFormElement));
  };
  return (
    <Modal label={title} class="dialog" onClose={onClose}>
      <form ref={ref} onSubmit={submit} aria-labelledby={heading}>
        <header>
          <h2 id={heading}>{title}</h2>
          <Button tone="quiet" small icon={X} label="Close" onClick={onClose} />
        </header>
        <div class="stack">
          {children}
          {action.error && <Notice tone="bad">{action.error}</Notice>}
        </div>
        <footer data-first>
          <Button onClick={finish}>Cancel</Button>
          <Button submit tone={tone} busy={action.busy}>
            {confirm}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}

interface Closable {
  onClose: () => void;
}

/** A button that asks before it acts. It says the same as the dialog's own button, unless `button.children` is given. */
export function Confirm({ button, ...dialog }: DialogProps & { button?: ButtonProps }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)}>
        {button?.children ?? dialog.confirm}
      </Button>
      {open && <Dialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}
