// Each page of a launch has a button too, for a browser without scripts.
document.querySelector("form[data-forward]")?.submit();

// Tells the platform that dynamic registration has finished. The message holds nothing private.
if (document.querySelector("[data-registered]")) {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
}
