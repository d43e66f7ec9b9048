import type { ComponentChildren, JSX } from 'preact';

interface CardProps {
  title: string;
  /** Shown at the other end of the heading. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, aside, children }: CardProps): JSX.Element {
  return (
    <section class="card stack" aria-label={title}>
      <header class="spread">
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

interface ChoiceProps<Value> {
  label: string;
  options: [Value, ComponentChildren][];
  value: Value;
  onChoose: (value: Value) => void;
}

/** A row of buttons of which one is pressed. */
export function Choice<Value>({ label, options, value, onChoose }: ChoiceProps<Value>): JSX.Element {
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map(([option, words]) => (
        <button key={String(option)} aria-pressed={option === value} onClick={() => onChoose(option)}>
          {words}
        </button>
      ))}
    </div>
  );
}
