// The few requests that GraphQL cannot carry: files, and what the server says of itself.

import { ApiError, bearer, currentSession, dataOf } from "./api.js";

const notAnswering = () => new ApiError({ message: "The server is not answering. Check that it is running." });

export async function get(path) {
  const answering = fetch(path, { headers: bearer(currentSession()) }).then((response) => response.json());
  const answer = await answering.catch(() => Promise.reject(notAnswering()));
  return dataOf({ data: answer, errors: answer.errors ?? answer.error });
}

function lastLineOf(text) {
  try {
    return JSON.parse(text.slice(text.lastIndexOf("\n", text.length - 2) + 1));
  } catch {
    return null; // It has not come whole.
  }
}

/**
 * Sends `body` from the disk, and gives the answer's last line. `fetch` could not tell how much has been sent.
 * @param {string} path
 * @param {Record<string, unknown>} options A list is given item by item, and null is left out.
 * @param {Blob} body
 * @param {(progress: {stage: string, done: number, total: number | null}) => void} onProgress
 */
export function upload(path, options, body, onProgress) {
  const pairs = Object.entries(options).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => [name, `${each}`]),
  );
  const request = new XMLHttpRequest();
  request.open("POST", `${path}?${new URLSearchParams(pairs)}`);
  request.setRequestHeader("authorization", bearer(currentSession()).authorization);
  request.upload.onprogress = ({ loaded, total }) => onProgress({ stage: "Uploading", done: loaded, total });
  request.onprogress = () => {
    const progress = lastLineOf(request.responseText)?.progress;
    if (progress) onProgress(progress);
  };
  return new Promise((resolve, reject) => {
    request.onloadend = () => {
      const last = lastLineOf(request.responseText);
      if (last?.errors) return reject(new ApiError(last.errors[0]));
      if (last && !last.progress) return resolve(last);
      const cause = request.status === 413 ? "A proxy in front of the server takes no file this large." : null;
      const lost = "The connection was lost, or the file has changed since you chose it. Choose it again.";
      return reject(new Error(cause ?? `${lost} Nothing is stored twice.`));
    };
    request.send(body);
  });
}
