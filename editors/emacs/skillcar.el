;;; skillcar.el --- Complete agent skill references with Eglot  -*- lexical-binding: t; -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "29.1"))
;; Keywords: languages, tools
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Connects prose buffers to the skillcar language server, which completes
;; `/alias:skill' and explains, finds and renames skills:
;;
;;   (add-hook 'markdown-mode-hook #'skillcar-ensure)

;;; Code:

(require 'eglot)

(defgroup skillcar nil
  "Agent skill references in prose."
  :group 'eglot)

(defcustom skillcar-program "skillcar"
  "The name or path of the skillcar binary."
  :type 'string)

(defclass skillcar-server (eglot-lsp-server) ()
  :documentation "A connection to skillcar.")

;;;###autoload
(defun skillcar-ensure ()
  "Make skillcar the Eglot server of this buffer, and start it if need be."
  (interactive)
  ;; Local, because Eglot would also apply an entry for `text-mode' to every
  ;; mode derived from it.
  (setq-local eglot-server-programs
              `(((,major-mode :language-id ,(if (derived-mode-p 'markdown-mode) "markdown" "plaintext"))
                 skillcar-server ,skillcar-program "serve")))
  (eglot-ensure))

(defun skillcar-completion-at-point ()
  "Complete through Eglot, with a whole reference as the text to replace.
Eglot replaces the symbol at point, which would turn `/api:' into
`/api:/api:'."
  (let ((table (make-syntax-table (syntax-table))))
    (dolist (character '(?/ ?: ?- ?. ?_))
      (modify-syntax-entry character "_" table))
    (with-syntax-table table
      (eglot-completion-at-point))))

(defun skillcar--adjust-completion ()
  "Use `skillcar-completion-at-point' for as long as skillcar serves this buffer."
  (if (and (eglot-managed-p) (cl-typep (eglot-current-server) 'skillcar-server))
      (progn
        (remove-hook 'completion-at-point-functions #'eglot-completion-at-point t)
        (add-hook 'completion-at-point-functions #'skillcar-completion-at-point nil t))
    (remove-hook 'completion-at-point-functions #'skillcar-completion-at-point t)))

(add-hook 'eglot-managed-mode-hook #'skillcar--adjust-completion)

(provide 'skillcar)
;;; skillcar.el ends here
