"use client";

import { type ComponentProps, type ReactNode, useEffect, useRef } from "react";
import { Input } from "./form";

/** For a form that the browser posts itself. When the page comes back with a refusal, what was typed is there again. */
export function KeptInput({ wasRefused, ...props }: ComponentProps<"input"> & { wasRefused: boolean }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const key = `typed ${props.name}`;
  useEffect(() => {
    const { current } = input;
    if (!current) return;
    if (wasRefused && !current.value) current.value = sessionStorage.getItem(key) ?? "";
    const keep = (): void => sessionStorage.setItem(key, current.value);
    current.form?.addEventListener("submit", keep);
    return () => current.form?.removeEventListener("submit", keep);
  }, [key, wasRefused]);
  return <Input ref={input} {...props} />;
}
