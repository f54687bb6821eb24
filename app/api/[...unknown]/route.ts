import { Failure } from "@/lib/failure";
import { openRoute } from "@/lib/http/route";

/** A program should get JSON, even at a path that does not exist. */
const refuse = openRoute(() => {
  throw new Failure(404, "There is no such path. /api/v1/openapi.json lists them all.");
});

export { refuse as GET, refuse as POST, refuse as PUT, refuse as PATCH, refuse as DELETE };
