;;; skillcar-test.el --- Type into Emacs with skillcar installed  -*- lexical-binding: t; -*-

;;; Commentary:

;; Run by editors/test.sh, in a workspace that has the root repo-a.

;;; Code:

(require 'ert)

(declare-function skillcar-ensure "skillcar")
(defvar eglot-sync-connect)

(defun skillcar-test--complete (file keys)
  "Return the text of the new FILE after typing KEYS in it."
  (let ((text-mode-hook (list #'skillcar-ensure)))
    (find-file file))
  ;; Eglot connects after the next command, and batch mode has no command loop.
  (let ((eglot-sync-connect t))
    (run-hooks 'post-command-hook))
  (unwind-protect
      (progn
        (execute-kbd-macro (kbd keys))
        (buffer-substring-no-properties (point-min) (point-max)))
    (set-buffer-modified-p nil)
    (kill-buffer)))

(ert-deftest skillcar-completes-a-prefix ()
  (should (equal (skillcar-test--complete "prompt.md" "/repo-a:de C-M-i") "/repo-a:deploy ")))

(ert-deftest skillcar-completes-a-fuzzy-name ()
  (should (equal (skillcar-test--complete "prompt.md" "/dep C-M-i M-<down> M-RET") "/repo-a:deploy ")))

(ert-deftest skillcar-completes-in-plain-text-after-other-words ()
  (should (equal (skillcar-test--complete "prompt.txt" "run SPC /repo-a:de C-M-i") "run /repo-a:deploy ")))

(ert-deftest skillcar-does-not-repeat-a-namespace ()
  (should (equal (skillcar-test--complete "prompt.md" "/repo-a: C-M-i") "/repo-a:"))
  (should (equal (skillcar-test--complete "prompt.md" "/suite: C-M-i") "/suite:pdf ")))

;;; skillcar-test.el ends here
